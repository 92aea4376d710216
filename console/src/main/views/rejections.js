// Records on the topic that did not become tasks.
import { action, ask } from "../core/actions.js";
import { get, Problem, sendUpTo } from "../core/api.js";
import { html } from "../core/lit.js";
import { card, time } from "../parts/cards.js";
import { tenantLink } from "../parts/links.js";
import { filters, isFiltered, pager } from "../parts/lists.js";
import { table } from "../parts/table.js";
import { counted } from "../parts/words.js";

/** @type {(tenant?: string) => Step} */
export const resendForm = (tenant) => ({
  title: "Send rejected records again",
  text: "This is for records that a tenant's settings refused, once those have been changed.",
  fields: [
    { name: "tenant", label: "Tenant", value: tenant },
    { name: "since", label: "Since", hint: "A time, or such as 2h. Default: all that Kafka has" },
  ],
  verb: "Count them",
  async run(which, _form, signal) {
    const { count, replies } = await sendUpTo("rejections/resend", which, Infinity, signal);
    const invalid = replies.reduce((sum, reply) => sum + reply.invalid, 0);
    const left = invalid
      ? `Left out as invalid, or for a pool that the tenant may not use: ${counted(invalid, "record")}.`
      : "";
    if (!count) throw new Problem(409, `There is nothing to send. ${left}`.trim());
    return {
      title: `Send ${counted(count, "record")} of tenant ${which.tenant} again?`,
      text: left,
      verb: `Send ${counted(count, "record")}`,
      async run(_values, _form, signal) {
        const sent = await sendUpTo("rejections/resend", which, count, signal);
        return `Sent ${counted(sent.count, "record")}.`;
      },
    };
  },
});

/** @type {(values: Values) => View<Api["Rejections"]>} */
export const rejections = (values) => ({
  title: "Rejections",
  tools: () => action("Send again", "administer", () => ask(resendForm(values.tenant))),
  form: filters("rejections", values, [{ name: "tenant", label: "Tenant" }]),
  load: () => get("rejections", { ...values, limit: 50 }),
  render: (page) =>
    card(
      "",
      html`
        ${table(
          page.rejections,
          (one) => `${one.at} ${one.partition} ${one.offset}`,
          {
            At: (one) => time(one.at),
            Tenant: (one) => one.tenant && tenantLink(one.tenant),
            Reason: (one) => one.reason,
            "Partition and offset": (one) => `${one.partition}, ${one.offset}`,
            "Start of the record": (one) =>
              one.redacted ? "(not for a viewer)" : html`<code>${one.value}</code>`,
          },
          isFiltered(values)
            ? "No rejection matches."
            : "No record on the topic has been rejected.",
        )}
        ${pager("rejections", values, page.cursor)}
      `,
    ),
});
