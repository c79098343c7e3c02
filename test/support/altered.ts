/** The client, with some of its methods replaced. */
export function altered(zk, methods) {
  return new Proxy(zk, { get: (_, name) => methods[name] ?? zk[name]?.bind?.(zk) ?? zk[name] });
}
