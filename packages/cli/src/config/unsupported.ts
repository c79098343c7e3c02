/** Security and quorum settings that Pocketzoo cannot honour. Ignoring one would weaken the ensemble. */
import { refuse } from "../exit.ts";
import type { Keys } from "./keys.ts";

/** `harmless` matches the values that ask for what Pocketzoo does anyway. */
type Rule = readonly [key: RegExp, feature: string, remedy: string, harmless?: RegExp];

const OFF = /^false$/i;
const USE_LINK_SECURITY = "Secure the peer links with pocketzoo.secretFile or sslQuorum instead.";
const REMOVE = "Remove the setting.";

const RULES: readonly Rule[] = [
  [/^(group|weight)\./, "hierarchical quorums", "Remove the group and weight lines, to use a plain majority."],
  [/^oraclePath$/, "a quorum oracle", "Run three voters instead."],
  [/^electionAlg$/, "an old election algorithm", REMOVE, /^3$/],
  [/^multiAddress\.enabled$/, "several addresses for a server", REMOVE, OFF],
  [/^quorum\.auth\.(enableSasl|(learner|server)RequireSasl)$/, "quorum SASL", USE_LINK_SECURITY, OFF],
  // The two kerberos.remove… keys only shorten the names of Kerberos users, of whom there are none.
  [
    /^(kerberos\.(?!remove(Host|Realm)FromPrincipal$)|java\.security\.krb5\.)/,
    "Kerberos",
    "Use SASL DIGEST-MD5 or TLS certificates instead.",
    OFF,
  ],
  [/^(client\.)?portUnification$/, "TLS and plain text on one port", REMOVE, OFF],
  [/^(X509AuthenticationProvider\.)?superUser/, "a super user by name", "Use the super digest instead."],
  [/^SASLAuthenticationProvider\.superPassword$/, "a SASL super user", "Use the super digest instead."],
  [/^letAnySaslUserDoX$/, "a permission for every SASL user", "Grant it in the ACLs instead."],
  [/^DigestAuthenticationProvider\.enabled$/, "turning digest authentication off", REMOVE, /^true$/i],
  [/^DigestAuthenticationProvider\.digestAlg$/, "a digest other than SHA-1", REMOVE, /^SHA-?1$/i],
  [/^allowSaslFailedClients$/, "serving clients whose login failed", REMOVE, OFF],
  [/^fips-mode$/, "FIPS mode", REMOVE, OFF],
  [/^(enforce\.auth|pocketzoo)\./, "an unknown setting", "Check its spelling."],
];

/** These keys are what follows `ssl.` or `ssl.quorum.`. They matter only where that kind of TLS is on. */
const TLS_RULES: readonly Rule[] = [
  [/^protocol$/, "a TLS version below 1.2", REMOVE, /^TLS(v1\.[23])?$/i],
  [/^(crl|ocsp)$/, "revocation checks", REMOVE, OFF],
  [/^authProvider$/, "another certificate check", REMOVE, /^x509$/],
  [/^context\.supplier\.class$/, "a Java class", REMOVE],
];

const QUORUM_TLS_RULES: readonly Rule[] = [
  [/^hostnameVerification$/, "certificates that need not name their host", REMOVE, /^true$/i],
  [/^clientAuth$/, "peers without certificates", REMOVE, /^need$/i],
];

function apply(keys: Keys, rules: readonly Rule[], prefix = ""): void {
  for (const key of keys.unread().filter((each) => each.toLowerCase().startsWith(prefix))) {
    // A key matches in any letter case: its author wants the feature, which the right spelling would not bring either.
    const rule = rules.find(([pattern]) => new RegExp(pattern, "i").test(key.slice(prefix.length)));
    const value = rule && keys.text(key);
    if (!rule || value === undefined) continue;
    const [, feature, remedy, harmless] = rule;
    if (!harmless?.test(value)) refuse(`${key} asks for ${feature}, which is not supported. ${remedy}`);
  }
}

/** This check must run after every supported key has been read. */
export function refuseUnsupported(keys: Keys): void {
  apply(keys, RULES);
}

export function refuseUnsupportedTls(keys: Keys, prefix: string): void {
  apply(keys, prefix === "ssl.quorum" ? [...TLS_RULES, ...QUORUM_TLS_RULES] : TLS_RULES, `${prefix}.`);
}
