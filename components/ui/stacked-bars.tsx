import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, ReferenceLine, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts';

export interface BarsProps {
  rows: ({ at: number } & Record<string, number | null>)[];
  series: { key: string; name: string; color: string }[];
  formatTime: (at: number) => string;
  formatValue: (value: number) => string;
  /** The height of a dashed line. Words on it would print over the bars, so they go beneath the chart. */
  line?: number;
  allowsFractions?: boolean;
}

const TICK = { fill: 'var(--muted)', fontSize: 11 };
const TOOLTIP = { background: 'var(--surface)', border: '1px solid var(--line)', borderRadius: 6, fontSize: 12 };

export default function StackedBars({
  rows,
  series,
  formatTime,
  formatValue,
  line,
  allowsFractions = false,
}: BarsProps): ReactNode {
  return (
    <ResponsiveContainer>
      <BarChart
        data={rows}
        accessibilityLayer={false}
        barCategoryGap="12%"
        maxBarSize={40}
        margin={{ top: 8, right: 12 }}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          dataKey="at"
          tickFormatter={formatTime}
          tick={TICK}
          tickLine={false}
          stroke="var(--line)"
          minTickGap={36}
        />
        <YAxis
          tickFormatter={formatValue}
          tick={TICK}
          tickLine={false}
          axisLine={false}
          allowDecimals={allowsFractions}
          width="auto"
          tickCount={4}
        />
        <Tooltip
          isAnimationActive={false}
          cursor={{ fill: 'var(--sunken)' }}
          contentStyle={TOOLTIP}
          itemStyle={{ color: 'var(--ink)', padding: 0 }}
          labelFormatter={(at) => formatTime(Number(at))}
          formatter={(value) => formatValue(Number(value))}
        />
        {series.map(({ key, name, color }) => (
          <Bar key={key} dataKey={key} name={name} fill={color} stackId="all" isAnimationActive={false} />
        ))}
        {line !== undefined && (
          <ReferenceLine y={line} stroke="var(--ink)" strokeDasharray="4 4" ifOverflow="extendDomain" />
        )}
      </BarChart>
    </ResponsiveContainer>
  );
}
