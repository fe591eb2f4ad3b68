import type { JSX } from "preact";
import type { DecisionEdit, Send } from "../commands";
import { useAdding } from "../controls/adding";
import { useAttempt } from "../controls/attempt";
import { type ChangeFields, ChangeForm } from "../controls/ChangeForm";
import { Picker, Remove } from "../controls/choices";
import { labeller } from "../controls/labels";
import type { ChangeView, DecisionView, FindLevels, Reply } from "../generated/protocol";

interface Props {
  action: string;
  changes: ChangeView[];
  features: DecisionView["changeable"];
  effort?: string;
  edit: Send<DecisionEdit>;
  find: Send<FindLevels>;
}

/** What one action changes. */
export function Changes({ action, changes, features, effort, edit, find }: Props): JSX.Element {
  const { run, said } = useAttempt();
  const { list, add } = useAdding();
  const set = (feature: string, fields: ChangeFields): Promise<Reply> =>
    edit({ ...fields, do: "set_change", action, feature });
  const changed = new Set(changes.map((change) => change.feature));
  const names = features.map(([name]) => name).filter((name) => !changed.has(name));
  return (
    <fieldset class="rs-card" aria-label={`What ${action} changes`}>
      <div class="rs-line rs-wrap">
        <strong class="rs-name" title={action}>
          {action}
        </strong>
        <span class="rs-hint rs-name rs-grow" title="The mean cost of its moves, as a utility">
          {changes.length ? effort && `effort: ${effort}` : "changes nothing"}
        </span>
        <Picker
          text="+ Change"
          label={`Add a change to ${action}`}
          names={names}
          labelOf={labeller(features)}
          pick={(index) => add(run(set(names[index] ?? "", {})))}
        />
      </div>
      {changes.map((change) => (
        <div class="rs-feature" key={change.feature} data-list={list}>
          <div class="rs-line">
            <span class="rs-grow">{change.label}</span>
            <Remove
              label={`Remove the change of ${change.label}`}
              click={() => run(set(change.feature, { how: "remove" }))}
            />
          </div>
          <ChangeForm
            change={change}
            owner={action}
            edit={(fields) => set(change.feature, fields)}
            find={find}
          />
        </div>
      ))}
      {said}
    </fieldset>
  );
}
