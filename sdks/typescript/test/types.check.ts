// The compiler checks this file, and nothing runs it.
import { type Client, type Context, task, Worker } from "scheduler-sdk";
import { z } from "zod";

type Same<A, B> = [A, B, keyof A] extends [B, A, keyof B]
  ? 0 extends 1 & A
    ? false
    : true
  : false;

/** Compiles only as `typeOf(value).is<T>(true)`, and only if the value has exactly that type. */
declare function typeOf<Actual>(value: Actual): {
  is<Expected>(same: Same<Actual, Expected>): Expected;
};

const greet = task("greet", (_ctx, name: string) => ({ name, at: new Date() }));
const tick = task("tick", { pool: "clock" }, () => Promise.resolve(1));
const remote = task<{ n: number }, string[]>("remote");
const schema = z.object({ at: z.string().transform((text) => new Date(text)) });
const parsed = task("parsed", { schema }, (_ctx, { at }) => at.getTime());
const checked = task("checked", { schema }).returning<boolean>();

export async function submits(client: Client) {
  typeOf(await (await greet.submit("a")).result()).is<{ name: string; at: string }>(true);
  typeOf(await (await client.submit(tick)).result()).is<number>(true);
  typeOf(await (await client.submit(greet, "a")).result()).is<{ name: string; at: string }>(true);
  typeOf(await remote.task("id").result()).is<string[]>(true);
  typeOf(await (await parsed.submit({ at: "2030" })).result()).is<number>(true);
  typeOf(await (await client.submit(checked, { at: "2030" })).result()).is<boolean>(true);
  const [mixed] = await client.submitMany([tick.with(), remote.with({ n: 1 })]);
  typeOf(await mixed?.result()).is<number | string[] | undefined>(true);

  // @ts-expect-error -- the payload is required
  await greet.submit();
  // @ts-expect-error -- the payload has the wrong type
  await client.submit(greet, 5);
  // @ts-expect-error -- a submit takes what goes into the schema, not what comes out
  await parsed.submit({ at: new Date() });
  // @ts-expect-error -- a schedule has one of the two
  await tick.schedule("id", { cron: "@daily", every: "1d" });
  // @ts-expect-error -- a worker needs handlers
  return new Worker({ tasks: [remote] });
}

export async function flows(ctx: Context) {
  const value = await ctx.step("a", () => ({ pair: [new Date(), 1] as const, run: () => 1 }));
  typeOf(value).is<{ pair: [string, 1] }>(true);
  typeOf(await ctx.step("b", () => undefined)).is<null>(true);
  typeOf(await ctx.step("c", () => BigInt(1))).is<number | bigint>(true);
  typeOf(await ctx.call("d", remote, { n: 1 })).is<string[]>(true);
  typeOf(await (await ctx.map("e", parsed, [{ at: "2030" }])).all()).is<number[]>(true);
  typeOf(await ctx.call("i", greet, "a")).is<{ name: string; at: string }>(true);
  typeOf(await ctx.dependencies(tick).all()).is<number[]>(true);
  typeOf((await ctx.waitForSignal("f", { schema })).payload).is<{ at: Date }>(true);

  // @ts-expect-error -- a wait with a time limit may give no signal
  typeOf((await ctx.waitForSignal("g", { atMost: "1h" })).name);
  // @ts-expect-error -- the children's payloads have the wrong type
  await ctx.map("h", greet, [1]);
}
