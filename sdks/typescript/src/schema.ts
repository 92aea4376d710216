import { PayloadError } from "./errors.js";

/** Any validator that follows Standard Schema, such as one of Zod, Valibot or ArkType. */
export interface Schema<In = unknown, Out = In> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Verdict<Out> | Promise<Verdict<Out>>;
    readonly types?: { readonly input: In; readonly output: Out } | undefined;
  };
}

type Verdict<Out> =
  { readonly value: Out; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

const MOST_ISSUES_SHOWN = 10;

/** Gives what the schema makes of a payload. `owner` says whose it is, for the error. */
export async function validate<Out>(
  schema: Schema<unknown, Out>,
  payload: unknown,
  owner: string,
): Promise<Out> {
  const verdict = await schema["~standard"].validate(payload);
  if (!verdict.issues) return verdict.value;
  const shown = verdict.issues.slice(0, MOST_ISSUES_SHOWN).map(describe);
  const more = verdict.issues.length - shown.length;
  if (more > 0) shown.push(`and ${more} more`);
  throw new PayloadError(`the payload of ${owner} is invalid: ${shown.join("; ")}`);
}

function describe({ path = [], message }: Issue): string {
  const field = path.map((part) => String(typeof part === "object" ? part.key : part)).join(".");
  return field === "" ? message : `${field}: ${message}`;
}
