import { readFileSync } from 'node:fs';
import { expect, request, test, type APIRequestContext, type Frame, type Locator, type Page } from '@playwright/test';
import { by, masked, settings } from './values';

const script = readFileSync(new URL('page.js', import.meta.url), 'utf8');
const kept = new Map<string, string>();

type Verdict = { holds: boolean; seen: string };

const call = <T>(frame: Page | Frame, name: string, ...args: unknown[]): Promise<T> =>
  frame.evaluate(([name, args]) => (window as any).__qa[name](...args), [name, args] as const);

const eventually = (attempt: () => Promise<void>, timeout = settings.timeoutMs): Promise<void> => expect(attempt).toPass({ timeout, intervals: [25, 25, 50, 50, 100] });

/** The application under test. It adds to Playwright what the steps mean by settling, and by seeing text. */
export class App {
  private base = process.env.BASE_URL || settings.baseUrl;
  private response: { status: number; headers: Record<string, string>; body: string } | null = null;
  private answer?: { accept: boolean; text: string };
  private answered = false;

  private constructor(private readonly page: Page) {}

  static async on(page: Page): Promise<App> {
    const app = new App(page);
    await page.addInitScript(script);
    await page.evaluate(script);
    page.on('dialog', (dialog) => {
      const { answer } = app;
      app.answer = undefined;
      app.answered ||= !!answer;
      return answer?.accept || dialog.type() === 'beforeunload' ? dialog.accept(answer?.text || dialog.defaultValue()) : dialog.dismiss();
    });
    return app;
  }

  step(title: string, body: () => Promise<void>): Promise<void> {
    return test.step(title, async () => {
      await body();
      await this.settle();
    });
  }

  /** Waits for the requests, short timers and changes that the last input set off. */
  async settle(fully = false): Promise<void> {
    await eventually(async () => expect(await call(this.page, 'busy', fully), 'why the page has not settled').toBe(''), 2 * settings.timeoutMs);
    expect(this.page.context().pages().length, 'open tabs: these tests follow only one').toBe(1);
  }

  useBase(url: string): void {
    this.base = process.env.BASE_URL || url;
  }

  async open(path: string): Promise<void> {
    await this.page.goto(await call(this.page, 'resolve', this.base, path));
    await this.settle();
    expect(await call(this.page, 'unfit'), `opening ${masked(path)}`).toBe('');
  }

  async choose(dropdown: Locator, option: string): Promise<void> {
    let index = null as number | null;
    await eventually(async () => {
      index = await dropdown.evaluate((element, label) => (window as any).__qa.optionIndex(element, label), option);
    });
    if (index !== null) return void (await dropdown.selectOption({ index }));
    await dropdown.click();
    await this.settle();
    await this.page.locator(by('option', option)).click();
  }

  scroll(direction: string, pixels: number): Promise<void> {
    return call(this.page, 'scroll', direction, pixels);
  }

  async screenshot(): Promise<void> {
    await test.info().attach('screenshot', { body: await this.page.screenshot(), contentType: 'image/png' });
  }

  /** Sets the answer to the browser's next alert, confirm or prompt. Any other is dismissed. */
  onDialog(accept: boolean, text = ''): void {
    this.answer = { accept, text };
    this.answered = false;
  }

  async answeredDialog(): Promise<boolean> {
    this.answer = undefined;
    await call(this.page, 'forgetDialogs');
    return this.answered;
  }

  /** Waits for a check to hold, and returns what it saw. */
  async verify(selector: string, verb: string, want = '', timeout?: number): Promise<string> {
    if (!timeout) await this.settle(await call(this.page, 'needsRest', selector, verb));
    let seen = '';
    await eventually(async () => {
      const verdict = await this.judge(selector, verb, want);
      seen = verdict.seen;
      expect(verdict.holds, masked(`Expected that ${selector.slice(3)} ${verb} '${want}', but saw '${masked(seen).slice(0, 500)}'`)).toBe(true);
    }, timeout);
    return seen;
  }

  async verifySoftly(selector: string, verb: string, want = '', timeout?: number): Promise<void> {
    await expect.soft(this.verify(selector, verb, want, timeout)).resolves.toBeDefined();
  }

  /** Judges a condition once, on a settled page. */
  async holds(selector: string, verb: string, want = ''): Promise<boolean> {
    let holds = false;
    await this.settle(true);
    await eventually(async () => void ({ holds } = await this.judge(selector, verb, want)));
    return holds;
  }

  read(selector: string): Promise<string> {
    return this.verify(selector, 'can be read');
  }

  send(method: string, path: string, body = '', ...headers: string[]): Promise<void> {
    return this.fetch(this.page.request, method, path, body, headers);
  }

  async sendWithoutCookies(method: string, path: string, body = '', ...headers: string[]): Promise<void> {
    const client = await request.newContext();
    await this.fetch(client, method, path, body, headers).finally(() => client.dispose());
  }

  /** Hands a value on from a file's set-up to its tests. */
  keep(name: string, value: string): void {
    kept.set(name, value);
  }

  kept(name: string): string {
    return kept.get(name) ?? '';
  }

  notExported(reason: string): boolean {
    throw new Error(`NOT EXPORTED: ${reason}`);
  }

  private async fetch(client: APIRequestContext, method: string, path: string, body: string, lines: string[]): Promise<void> {
    const headers = Object.fromEntries(lines.map((line) => line.split(/: (.*)/s, 2)));
    const url = await call<string>(this.page, 'resolve', this.base, path);
    const answer = await client.fetch(url, { method, headers, data: body ? Buffer.from(body) : undefined, maxRedirects: 0 });
    this.response = { status: answer.status(), headers: answer.headers(), body: await answer.text() };
  }

  private async judge(selector: string, verb: string, want: string): Promise<Verdict> {
    const sights: unknown[] = [];
    for (const frame of this.page.frames()) {
      if (!frame.parentFrame() || (await (await frame.frameElement()).isVisible())) sights.push(await call(frame, 'look', selector, verb, want));
    }
    return call(this.page, 'judge', sights, selector, verb, want, this.base, this.response);
  }
}
