import type { Pause } from '@/lib/contract/pauses';
import { scopeText } from '@/lib/rules/pauses/wording';
import type { Assessment } from '@/lib/rules/assess';
import { usdText } from '@/lib/rules/spend/wording';
import { resetText } from '@/lib/rules/stops/groups';
import { cut, duration, plural } from '@/lib/util/format';
import type { Condition } from './verdict';

/** A condition in a sentence, with its card's name and its cost. */
export function conditionSentence({ text, predicate, card, cost }: Condition): string {
  const subject = card ? `“${cut(card.title, 60)}”` : null;
  const named = subject === null ? text : predicate ? `${subject} ${predicate}` : `${text}: ${subject}`;
  return cost?.usd ? `${named} (${usdText(cost)})` : named;
}

/** One sentence that names the worst cause. */
export function headlineFor(
  conditions: Condition[],
  assessment: Assessment | null,
  pauses: Pause[],
  now: number,
): string {
  const [worst] = conditions;
  if (!worst) {
    if (assessment?.dispatcher.state === 'paused') return 'Nothing needs you, but Hermes is paused.';
    if (pauses[0])
      return `${scopeText(pauses[0])} is paused by ${pauses[0].by}${pauses.length > 1 ? `, among ${pauses.length} pauses` : ''}.`;
    const held = assessment?.waiting.filter(({ hold }) => hold).length;
    if (held) return `${plural(held, 'held card waits', 'held cards wait')} for a person.`;
    const running = assessment?.running ?? [];
    if (running.length === 0) return 'All clear: nothing is running.';
    const count = plural(running.length, 'run is', 'runs are');
    const unheard = running.filter(({ lastHeartbeatAt }) => lastHeartbeatAt === null).length;
    if (unheard > 0)
      return `Nothing needs you: ${count} going, though ${plural(unheard, 'has', 'have')} sent no heartbeat yet.`;
    // A heartbeat is not work.
    return running.some(({ progress }) => progress.state === 'unknown')
      ? `Nothing needs you: ${count} beating, though not every session can be seen.`
      : `All clear: ${count} healthy.`;
  }
  if (worst.acknowledged) return `${conditionSentence(worst)}, acknowledged by ${worst.acknowledged.by}.`;
  if (worst.kind === 'near_cap' && worst.deadline !== undefined) {
    const left = worst.deadline - now;
    return `${conditionSentence(worst)}: ${left < 60 ? 'under a minute' : `about ${duration(left)}`} is left.`;
  }
  if (worst.kind !== 'at_risk' || worst.deadline === undefined)
    return `${conditionSentence(worst)}.${resetText(worst.resetsAt, now)}`;

  const count = conditions.filter(({ kind, severity }) => kind === 'at_risk' && severity === 'act').length;
  const left = worst.deadline - now;
  const when = left < 60 ? 'at any moment' : `in ${duration(left)}`;
  return count === 1
    ? `${conditionSentence(worst)}: it can go ${when}.`
    : `${count} runs are about to be lost, the first ${when}.`;
}
