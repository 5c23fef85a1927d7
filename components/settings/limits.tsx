import { Panel } from '@/components/ui/panel';
import { namesAt, stanceOf, valueAt, type Stance, type Tree } from '@/lib/client/settings-draft';
import type { PreviewQuery } from '@/lib/contract/inputs';
import { LIMIT_KEYS, LIMIT_NAMES, type LimitName, type LimitPreview } from '@/lib/contract/set-up';
import { HOLDING_GUARDRAILS, type Guardrail } from '@/lib/rules/runs/limits';
import { readNumber } from '@/lib/settings/numbers';
import { unique } from '@/lib/util/collections';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Field, Fold, Row, useForm } from './field';
import { blindSpots, LimitEffect } from './limit-effect';

export const LIMIT_WORDS: Record<LimitName, { label: string; guardrail: Guardrail }> = {
  run_usd: { label: 'A run may cost', guardrail: 'run_usd' },
  card_usd: { label: 'A card may cost', guardrail: 'card_usd' },
  wave_usd: { label: 'A wave may cost', guardrail: 'wave_usd' },
  day_usd: { label: 'A day may cost', guardrail: 'budget' },
  month_usd: { label: 'A month may cost', guardrail: 'budget' },
};

export function typedLimits(settings: Tree): PreviewQuery {
  const usdAt = (name: LimitName): number | string => {
    const value = valueAt(settings, LIMIT_KEYS[name].split('.')) ?? '';
    return typeof value === 'number' ? value : readNumber(String(value), 'dollars', false);
  };
  const typed = LIMIT_NAMES.map((name) => [name, usdAt(name)] as const);
  return Object.fromEntries(typed.filter(([, usd]) => typeof usd === 'number' && usd > 0));
}

const STANCES: Record<Stance, [option: string, meaning: string]> = {
  pause: ['pause', 'Workers wait, losing nothing'],
  hold: ['stop and hold', 'Its conversation is lost'],
  warn: ['only warn', 'Spending goes on'],
};

interface ThenProps {
  guardrail: Guardrail;
  label: string;
  of: string;
  /** The same choice is offered above, and that one is its anchor. */
  isRepeat?: boolean;
}

function Then({ guardrail, label, of, isRepeat }: ThenProps): ReactNode {
  const { view, draft, choose, isLocked } = useForm();
  const stance = stanceOf(view.settings, draft, guardrail);
  const canHold = HOLDING_GUARDRAILS.some((holding) => holding === guardrail);
  return (
    <label className="grid w-[calc(50%-0.5rem)] content-start gap-1 sm:w-44">
      <span className="font-medium">{label}</span>
      <select
        id={isRepeat ? undefined : `then.${guardrail}`}
        aria-label={`${label}, ${of}`}
        className="field w-full disabled:opacity-60"
        disabled={isLocked}
        value={stance}
        onChange={({ target }) => choose(guardrail, target.value as Stance)}
      >
        {Object.entries(STANCES).map(
          ([value, [text]]) =>
            (canHold || value !== 'hold') && (
              <option key={value} value={value}>
                {text}
              </option>
            ),
        )}
      </select>
      <span className="note">{guardrail === 'budget' ? 'The same for every budget' : STANCES[stance][1]}</span>
    </label>
  );
}

interface LimitsProps {
  preview: UseQueryResult<LimitPreview>;
  boards: { slug: string; name: string }[];
  profiles: string[];
}

export function Limits({ preview: { data, error }, boards, profiles }: LimitsProps): ReactNode {
  const { shown, view } = useForm();
  const typed = typedLimits(shown);
  const limit = (name: LimitName): ReactNode => (
    <Row>
      <Field path={LIMIT_KEYS[name].split('.')} label={LIMIT_WORDS[name].label} unset="no limit" />
      <Then
        guardrail={LIMIT_WORDS[name].guardrail}
        label="Then"
        of={`for a ${name.replace('_usd', '')}`}
        isRepeat={name === 'month_usd'}
      />
      <p role="status" className="text-muted grow basis-64 empty:max-md:hidden md:pt-7.5">
        {data && data.limits[name]?.usd === typed[name] && <LimitEffect name={name} preview={data} />}
      </p>
    </Row>
  );
  const caveat = error ? `What a limit would have done is not known. ${error.message}` : data && blindSpots(data);
  const slugs = unique([...boards.map(({ slug }) => slug), ...namesAt(view.settings, ['budget', 'boards'])]).sort();
  return (
    <>
      <Panel title="Limits">
        <div id="guardrails" className="rows">
          {limit('run_usd')}
          {limit('card_usd')}
          {limit('wave_usd')}
          <Row>
            <Field path={['guardrails', 'plan_percent']} label="A plan may use (%)" unset="no limit" />
            <Then guardrail="plan" label="Then" of="for a plan" />
          </Row>
          <Row id="guardrails.loop">
            <Then guardrail="loop" label="When a run loops" of="at any cost" />
          </Row>
          <Fold title="Limits for one profile">
            {unique([...profiles, ...namesAt(view.settings, ['guardrails', 'profiles'])]).map((name) => (
              <Row key={name} id={`guardrails.profiles.${name}`}>
                <Name>{name}</Name>
                {(['run_usd', 'card_usd'] as const).map((key) => (
                  <Field
                    key={key}
                    path={['guardrails', 'profiles', name, key]}
                    label={LIMIT_WORDS[key].label}
                    of={name}
                    unset="as above"
                  />
                ))}
              </Row>
            ))}
          </Fold>
          {caveat && <p className="text-muted text-[13px]">{caveat}</p>}
        </div>
      </Panel>
      <Panel title="Budgets" aside="For all boards together">
        <div id="budget" className="rows">
          {limit('day_usd')}
          {limit('month_usd')}
          <Fold title="Budgets in tokens, or for one board">
            <Field path={['budget', 'tokens']} label="Tokens a month" unset="no limit" />
            {slugs.map((slug) => {
              const name = boards.find((board) => board.slug === slug)?.name ?? slug;
              return (
                <Row key={slug} id={`budget.boards.${slug}`}>
                  <Name>{name}</Name>
                  {Object.entries({ day_usd: 'Dollars a day', usd: 'Dollars a month', tokens: 'Tokens a month' }).map(
                    ([key, label]) => (
                      <Field
                        key={key}
                        path={['budget', 'boards', slug, key]}
                        label={label}
                        of={name}
                        unset="no limit"
                      />
                    ),
                  )}
                </Row>
              );
            })}
          </Fold>
        </div>
      </Panel>
    </>
  );
}

function Name({ children }: { children: string }): ReactNode {
  return (
    <h3 dir="auto" className="text-muted w-full wrap-anywhere md:w-44 md:pt-7.5">
      {children}
    </h3>
  );
}
