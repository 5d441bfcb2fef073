import { randomInt, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';

export const settings: { baseUrl: string; timeoutMs: number } = JSON.parse(readFileSync(new URL('../settings.json', import.meta.url), 'utf8'));

const secrets = new Set<string>();

/** Reads an environment variable, and keeps its value out of the messages of checks. */
export function secret(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set the environment variable ${name}: see README.md`);
  secrets.add(value);
  return value;
}

export const masked = (text: string): string => [...secrets].reduce((rest, value) => rest.replaceAll(value, '***'), text);

/** Makes up a timestamp, uuid, unique_email, random_digits:N or today+N. */
export function generated(what: string): string {
  const [, kind, n] = what.match(/^([a-z_]+):?(.*)$/)!;
  if (kind === 'uuid') return randomUUID();
  if (kind === 'unique_email') return `qa-${Date.now()}-${generated('random_digits:4')}@example.com`;
  if (kind === 'random_digits') return Array.from({ length: Number(n || 6) }, (_, i) => randomInt(i ? 0 : 1, 10)).join('');
  if (kind !== 'today') return String(Date.now());
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + Number(n))).toISOString().slice(0, 10);
}

/** Selects by kind and name, as a person would: by('button', 'Remove', by('row', 'Oslo')). page.js has the kinds. */
export const by = (kind: string, name = '', within = ''): string => (within ? `${within},` : 'qa=') + JSON.stringify([kind, name]);

export const inQuery = encodeURIComponent;

export function inPath(value: string): string {
  if (/^\.*$/.test(value)) throw new Error('A value that is empty or only dots would make it another address');
  return inQuery(value);
}

export const inJson = (value: string): string => JSON.stringify(value).slice(1, -1);

export const asJson = (value: string): string => (/^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?)$/.test(value) ? value : JSON.stringify(value));
