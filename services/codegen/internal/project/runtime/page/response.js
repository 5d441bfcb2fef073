// Addresses, and checks on them and on the answers to HTTP requests.

/** @typedef {{ status: number, headers: Record<string, string>, body: string }} Answer */

/** A path starts from the base URL's own path. @param {string} base @param {string} path */
export function resolve(base, path) {
  if (/^https?:\/\//i.test(path)) return path;
  if (!base) throw new Error("There is no base URL: set BASE_URL");
  const { origin, pathname } = new URL(base);
  const namesPage = /\.[a-z]{2,5}$/i.test(pathname);
  if (!path || (namesPage && path === "/")) return base;
  if (/^[#?]/.test(path)) return origin + pathname + path;
  const folder = pathname.replace(namesPage ? /\/[^/]*$/ : /\/$/, "");
  const rooted = path.replace(/^(\.\/)?\/*/, "/");
  return origin + (rooted.startsWith(folder) && /^($|[/?#])/.test(rooted.slice(folder.length)) ? "" : folder) + rooted;
}

/** @param {string} text */
const unescaped = (text) => text.replace(/(%[\da-f]{2})+/gi, (escapes) => new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16))));

/** @param {string} verb @param {string} want @param {string} base */
export function urlHolds(verb, want, base) {
  const { origin, pathname, search, hash, href } = location;
  if (verb === "is" || verb === "starts with") {
    const to = new URL(resolve(base || origin, want));
    if (verb !== "is") return unescaped(href).startsWith(unescaped(to.href));
    const samePage = origin === to.origin && unescaped(pathname.replace(/\/$/, "")) === unescaped(to.pathname.replace(/\/$/, ""));
    return samePage && (!to.search || unescaped(search) === unescaped(to.search)) && (hash === to.hash || (!to.hash && !/^#\/./.test(hash)));
  }
  // /login?next=/dashboard is not the dashboard, and /users/12 is not /users/1.
  const have = unescaped(/^\/[^?]*$/.test(want) ? origin + pathname + hash : href);
  const part = unescaped(want);
  if (verb === "ends with") return [have, unescaped(href)].every((address) => address.endsWith(part) || address.endsWith(`${part}/`));
  return have.split(part).slice(1).some((rest) => !/\d$/.test(part) || !/^\d/.test(rest));
}

/** A JSON number as it was written, since an id may have more digits than a float. */
class Figure {
  /** @param {string} source */
  constructor(source) {
    this.source = source;
  }
  toString() {
    return this.source;
  }
  toJSON() {
    return Number(this.source);
  }
}

/** @param {Answer} answer @param {string} kind @param {string} name @returns {unknown} undefined if it is missing */
export function partOf(answer, kind, name) {
  if (kind === "response status") return new Figure(String(answer.status));
  if (kind === "response header") return answer.headers[name.toLowerCase()];
  if (kind === "response body") return answer.body;
  /** @param {string} _ @param {unknown} value @param {{ source: string }} [context] */
  const revive = (_, value, context) => (typeof value === "number" ? new Figure(context?.source ?? String(value)) : value);
  let value = JSON.parse(answer.body.replace(/^\uFEFF/, ""), revive);
  for (const key of name.replace(/^\$/, "").match(/[^.[\]'"]+/g) ?? []) {
    if (value === undefined) throw new Error(`The response has nothing that could hold ${name}`);
    value = Array.isArray(value) && /^-?\d+$/.test(key) ? value.at(Number(key)) : !isSingle(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }
  return value;
}

/** @param {unknown} value */
export const isSingle = (value) => value === null || typeof value !== "object" || value instanceof Figure;

/** @param {unknown} value @param {string} want */
const equals = (value, want) => String(value) === want || (value instanceof Figure && !/^-?\d+$/.test(value + want) && Number(value) === Number(want || NaN));

/** @param {unknown} value @param {string} kind @param {string} verb @param {string} want @returns {boolean | undefined} undefined if the check does not fit such a value */
export function partHolds(value, kind, verb, want) {
  if (verb === "exists") return value !== undefined;
  if (value === undefined) return undefined;
  if (verb === "is empty") return value === null || value === "" || (!isSingle(value) && !Object.keys(value).length);
  if (verb === "is of length") return Array.isArray(value) ? value.length === Number(want || NaN) : undefined;
  if (verb === "contains") {
    if (typeof value === "string") return value.includes(want);
    return Array.isArray(value) && value.every(isSingle) ? value.some((item) => equals(item, want)) : undefined;
  }
  if (kind === "response status") return /^[1-5][\dx]{2}( or [1-5][\dx]{2})*$/i.test(want) ? new RegExp(want.replace(/x/gi, ".").replace(/ or /gi, "|")).test(String(value)) : undefined;
  return !isSingle(value) || (verb === "is the literal" && value === want) ? undefined : equals(value, want);
}

/** @param {string} url @param {string} line of Set-Cookie @returns {Record<string, unknown>} as DevTools takes it */
export function cookie(url, line) {
  const [[name, value], ...rest] = line.split(";").map((pair) => [pair.split("=")[0].trim(), pair.split("=").slice(1).join("=").trim()]);
  const given = Object.fromEntries(rest.map(([key, setting]) => [key.toLowerCase(), setting]));
  const expires = "max-age" in given ? Date.now() + 1000 * Number(given["max-age"]) : Date.parse(given.expires);
  const made = { url, name, value, path: given.path, domain: given.domain, secure: "secure" in given, httpOnly: "httponly" in given, expires: Number.isNaN(expires) ? undefined : Math.max(1, expires / 1000) };
  return JSON.parse(JSON.stringify(made));
}
