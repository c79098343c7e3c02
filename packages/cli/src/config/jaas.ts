import { refuse } from "../exit.ts";

const TOKEN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|#.*|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[{};=]|[^\s{};="']+|\S/g;
const COMMENT = /^(\/\/|\/\*|#)/;
const PUNCTUATION = /^[{};="']$/;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

interface LoginModule {
  readonly section: string;
  readonly className: string;
  readonly options: Map<string, string>;
}

/** The DIGEST-MD5 passwords in one section of a JAAS file, or undefined if there is no such section. */
export function readJaasUsers(text: string, path: string, section: string): Record<string, string> | undefined {
  const modules = parse(text, path).filter((module) => module.section === section);
  if (modules.length === 0) return undefined;
  const users = new Map<string, string>();
  for (const { className, options } of modules) {
    if (/Krb5/.test(className)) {
      refuse(`The ${section} section of ${path} uses Kerberos, which is not supported. Use DigestLoginModule or TLS.`);
    }
    if (!/\.(Digest|Plain)LoginModule$/.test(className)) {
      refuse(`The ${section} section of ${path} uses ${className}, which is not supported. Use DigestLoginModule.`);
    }
    for (const [name, password] of options) {
      if (!name.startsWith("user_")) continue;
      if (/^$|\$\{.*\}/.test(password)) refuse(`The password of ${name} in ${path} must be written out in full.`);
      users.set(name.slice("user_".length), password);
    }
  }
  return Object.fromEntries(users);
}

/** `Section { class flag name=value ...; ... };` Errors give a line but no text, which may be a password. */
function parse(text: string, path: string): LoginModule[] {
  const tokens = [...text.matchAll(TOKEN)].filter(([token]) => !COMMENT.test(token));
  let at = 0;
  const peek = (): string | undefined => tokens[at]?.[0];
  const expected = (what: string): never => {
    const line = text.slice(0, tokens[at]?.index).split("\n").length;
    return refuse(`${path} is not a JAAS file: line ${line} needs ${what}.`);
  };
  const skip = (mark: string): void => {
    if (peek() !== mark) expected(`"${mark}"`);
    at++;
  };
  const word = (): string => {
    const token = peek();
    if (token === undefined || PUNCTUATION.test(token)) return expected('a name, a quoted value, ";" or "}"');
    at++;
    return /^["']/.test(token) ? token.slice(1, -1).replace(/\\(.)/g, (_, unit) => ESCAPES[unit] ?? unit) : token;
  };

  const modules: LoginModule[] = [];
  while (at < tokens.length) {
    const section = word();
    skip("{");
    while (peek() !== "}") {
      const module = { section, className: word(), options: new Map<string, string>() };
      word();
      while (peek() !== ";") {
        const name = word();
        skip("=");
        module.options.set(name, word());
      }
      skip(";");
      modules.push(module);
    }
    skip("}");
    skip(";");
  }
  return modules;
}
