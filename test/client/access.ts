import assert from "node:assert/strict";
import { once } from "node:events";
import { digestAclEntry, OPEN_ACL, Permission } from "@pocketzoo/client";
import { SASL_USERS, type Story } from "./target.ts";

const CREATOR = [{ permissions: Permission.all, scheme: "auth", id: "" }];

export function accessStories(story: Story) {
  story("an ACL admits only its identities, and can be replaced", async ({ zk, client }) => {
    const acl = [digestAclEntry("ann", "pw")];
    await zk.create("/private", "x", { acl });
    await assert.rejects(zk.get("/private"), { code: "NO_AUTH" });
    await assert.rejects(zk.create("/b", "", { acl: [] }), { code: "INVALID_ACL" });

    const ann = await client({ auth: [{ scheme: "digest", credential: "ann:pw" }] });
    assert.deepEqual((await ann.getAcl("/private")).acl, acl);
    await assert.rejects(ann.setAcl("/private", OPEN_ACL, { version: 1 }), { code: "BAD_VERSION" });
    assert.equal((await ann.setAcl("/private", OPEN_ACL, { version: 0 })).aversion, 1);
    await zk.sync();
    assert.equal(String((await zk.get("/private")).data), "x");
  });

  story("credentials follow the client to new connections and sessions", async ({ faulty }) => {
    const { zk, wire, expire } = await faulty({ defaultAcl: CREATOR, sasl: { user: "bob", password: SASL_USERS.bob } });
    await zk.addAuth("digest", "ann:pw");
    await zk.create("/parent/child", "", { parents: true });
    const identities = async () => (await zk.whoAmI()).map(({ scheme, id }) => `${scheme}:${id}`).sort();
    const expected = ["digest:ann", "ip:127.0.0.1", "sasl:bob"];
    assert.deepEqual((await zk.getAcl("/parent")).acl.map(({ scheme }) => scheme).sort(), ["digest", "sasl"]);
    wire.cut();
    await once(zk, "connected");
    assert.deepEqual(await identities(), expected);
    await expire();
    assert.deepEqual(await identities(), expected);
  });

  story("wrong credentials fail the connect at once, and stay out of the error", async ({ client }) => {
    const isDiscreet = (error) => error.code === "AUTH_FAILED" && !error.stack.includes("hunter2");
    await assert.rejects(client({ sasl: { user: "bob", password: "hunter2" } }), isDiscreet);
    await assert.rejects(client({ auth: [{ scheme: "unheard-of", credential: "hunter2" }] }), isDiscreet);
  });

  story("a refused addAuth costs the connection but not the session", async ({ zk }) => {
    const { session } = zk;
    await assert.rejects(zk.addAuth("unheard-of", "x"), { code: "AUTH_FAILED" });
    await zk.create("/still-here");
    assert.equal(zk.session, session);
  });
}
