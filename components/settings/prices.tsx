import { Tag } from '@/components/ui/badge';
import { Panel } from '@/components/ui/panel';
import { namesAt, valueAt } from '@/lib/client/settings-draft';
import { unique } from '@/lib/util/collections';
import { useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { reveal } from './anchors';
import { Field, FormButton, Row, useForm } from './field';

export function Prices({ unpriced }: { unpriced: string[] }): ReactNode {
  const { view, shown, set, isLocked } = useForm();
  const [added, setAdded] = useState<string[]>([]);
  const [typed, setTyped] = useState('');
  const saved = namesAt(view.settings, ['prices']);
  const add = (): void => {
    const model = typed.trim();
    if (!model) return;
    flushSync(() => setAdded([...added, model]));
    setTyped('');
    reveal(`prices.${model}`);
  };
  return (
    <Panel title="Prices" aside="Dollars per million tokens, where Hermes has no price">
      <div id="prices" className="rows">
        {unique([...unpriced, ...saved, ...added, ...namesAt(shown, ['prices'])])
          .sort()
          .map((model) => (
            <div key={model} id={`prices.${model}`} className="grid gap-2">
              <h3 className="font-semibold wrap-anywhere">
                {model} {unpriced.includes(model) && !saved.includes(model) && <Tag>Used lately, with no price</Tag>}
              </h3>
              <Row>
                <Field path={['prices', model, 'input']} label="Input" of={model} />
                <Field path={['prices', model, 'output']} label="Output" of={model} />
                <Field path={['prices', model, 'cache_read']} label="Cache read" of={model} unset="as input" />
                <Field path={['prices', model, 'cache_write']} label="Cache write" of={model} unset="as input" />
                {valueAt(shown, ['prices', model]) !== undefined && (
                  <div className="sm:pt-6">
                    <FormButton label={`Remove the price of ${model}`} onClick={() => set(['prices', model], '')}>
                      Remove
                    </FormButton>
                  </div>
                )}
              </Row>
            </div>
          ))}
        <div className="flex flex-wrap gap-2">
          <input
            className="field"
            aria-label="A model’s name"
            placeholder="A model’s name"
            disabled={isLocked}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            onKeyDown={(event) => {
              if (event.key !== 'Enter') return;
              event.preventDefault();
              add();
            }}
          />
          <FormButton onClick={add}>Add a price</FormButton>
        </div>
      </div>
    </Panel>
  );
}
