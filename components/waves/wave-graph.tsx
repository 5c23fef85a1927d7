import { TONE_BOX } from '@/components/ui/states';
import type { WaveCard, WaveView } from '@/lib/contract/waves';
import type { Edge } from '@/lib/hermes/board/lineage';
import { usdText } from '@/lib/rules/spend/wording';
import { foldGraph, MOST_ABREAST } from '@/lib/rules/waves/folding';
import { isTroubled } from '@/lib/rules/waves/standing';
import { groupBy } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
import { cardPath } from '@/lib/util/paths';
import { Graph, layout } from '@dagrejs/dagre';
import clsx from 'clsx';
import { useRouter } from 'next/navigation';
import { memo, useEffect, useRef, type ReactNode } from 'react';
import { stateColor } from './wave-parts';

const NODE = { width: 216, height: 46 };
const GAP = 10;
const MARGIN = 4;
const ROW = NODE.height + GAP;

interface Point {
  x: number;
  y: number;
}

/** `ids` come most urgent first. A graph too tall to see at once hangs from the top in that order, and is not centred. */
function layOut(ids: string[], edges: Edge[]): { width: number; height: number; at: (id: string) => Point } {
  const graph = new Graph()
    .setGraph({ rankdir: 'LR', nodesep: GAP, ranksep: 56, marginx: MARGIN, marginy: MARGIN })
    .setDefaultEdgeLabel(() => ({}));
  for (const id of ids) graph.setNode(id, { ...NODE });
  for (const [parent, child] of edges) graph.setEdge(parent, child);
  layout(graph);
  const { width, height } = graph.graph() as { width: number; height: number };
  const at = (id: string): Point => graph.node(id) as Point;
  if (height <= MOST_ABREAST * ROW) return { width, height, at };
  const columns = [...groupBy(ids.map(at), ({ x }) => x).values()];
  for (const column of columns) column.forEach((point, row) => (point.y = MARGIN + NODE.height / 2 + row * ROW));
  return { width, height: Math.max(...columns.map(({ length }) => length)) * ROW, at };
}

function curve(from: Point, to: Point): string {
  const [start, end] = [from.x + NODE.width / 2, to.x - NODE.width / 2];
  const bend = end - 28;
  return `M${start},${from.y} H${Math.max(start, end - 56)} C${bend},${from.y} ${bend},${to.y} ${end},${to.y}`;
}

function WaveGraph({ wave }: { wave: WaveView }): ReactNode {
  const router = useRouter();
  const frame = useRef<HTMLDivElement>(null);
  const { root, blockedBy, longestPath, links } = wave;
  const cards = new Map([...wave.outside, ...wave.cards].map((card) => [card.id, card]));
  const kept = new Set([root, blockedBy ?? '', ...longestPath.slice(0, 10)]);
  const { nodes, edges } = foldGraph(
    [...cards.values()],
    links.map(({ parent, child }) => [parent, child]),
    kept,
  );
  const rank = (id: string): number =>
    id === blockedBy ? 0 : id === root ? 1 : isTroubled(cards.get(id)?.state ?? '') ? 2 : 3;
  const { width, height, at } = layOut(
    nodes.map(({ id }) => id).sort((a, b) => rank(a) - rank(b)),
    edges,
  );
  const blockerEnd = blockedBy !== null && cards.has(blockedBy) ? at(blockedBy).x + NODE.width : 0;
  useEffect(() => {
    frame.current?.scrollTo({ left: blockerEnd - frame.current.clientWidth });
  }, [blockerEnd]);
  const isLongest = ([parent, child]: Edge): boolean =>
    longestPath.includes(parent) && longestPath[longestPath.indexOf(parent) + 1] === child;
  return (
    <div
      ref={frame}
      role="img"
      aria-label="The wave’s graph. The list of cards below says the same."
      tabIndex={0}
      className="max-h-[36rem] overflow-auto border-t p-3 -outline-offset-2"
    >
      <div className="relative mx-auto" style={{ width, height }}>
        <svg width={width} height={height} fill="none" className="absolute">
          {edges.map((edge) => (
            <path
              key={edge.join()}
              d={curve(at(edge[0]), at(edge[1]))}
              stroke={isLongest(edge) ? 'var(--ink)' : 'var(--muted)'}
              strokeWidth={isLongest(edge) ? 2.5 : 0.6}
            />
          ))}
        </svg>
        {nodes.map(({ id, cardIds }) => {
          const { title, spend, isOutside, state } = cards.get(id) as WaveCard;
          const isOne = cardIds.length === 1;
          const facts = [
            state,
            id === blockedBy && 'holds it up',
            isOutside && 'outside',
            isOne && spend.runs > 0 && usdText(spend),
          ];
          return (
            <div
              key={id}
              title={isOne ? title : undefined}
              data-status={state}
              onClick={() => isOne && router.push(cardPath(wave.board, id))}
              className={clsx(
                'absolute flex flex-col justify-center rounded-md border border-l-4 px-2 text-[13px]',
                id === blockedBy ? TONE_BOX.act : 'bg-surface',
                isOutside && 'border-dashed',
                isOne && 'cursor-pointer',
              )}
              style={{
                ...NODE,
                left: at(id).x - NODE.width / 2,
                top: at(id).y - NODE.height / 2,
                borderLeftColor: stateColor(state),
              }}
            >
              <span dir="auto" className="truncate font-medium">
                {isOne ? title : plural(cardIds.length, 'card')}
              </span>
              <span className="note truncate">{facts.filter(Boolean).join(' · ')}</span>
            </div>
          );
        })}
      </div>
    </div>
  );
}

export default memo(WaveGraph);
