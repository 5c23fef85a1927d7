const formatted = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });
const rows: string[] = [];

export type Recorder = (measure: string, value: number, unit?: string) => void;

export function recorderFor(shape: string): Recorder {
  return (measure, value, unit = ' ms') => {
    rows.push(`| ${shape} | ${measure} | ${formatted.format(value)}${unit} |`);
    console.error(rows.at(-1));
  };
}

export const table = (): string => ['| Shape | Measure | Result |', '|---|---|---|', ...rows].join('\n');
