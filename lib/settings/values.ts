// The kinds of value that a key can hold, each with its complaints in plain words.
import * as z from 'zod';
import { readNumber, type Unit } from './numbers';

/** What the form and the manual say about a key. `unset` is the default in words, where it is no fixed value. */
export interface About {
  description: string;
  default?: string | number | boolean | null;
  unit?: Unit;
  unset?: string;
  flag?: string;
}

export const key = <Schema extends z.ZodType>(
  schema: Schema,
  description: string,
  more: Omit<About, 'description'> = {},
): Schema => schema.meta({ ...schema.meta(), description, ...more });

function typed(schema: z.ZodNumber, unit: Unit, isWhole: boolean): z.ZodType<number> {
  const read = (value: unknown, context: z.RefinementCtx): unknown => {
    const number = typeof value === 'string' ? readNumber(value, unit, isWhole) : value;
    if (typeof number === 'string') context.addIssue({ code: 'custom', message: number });
    return number;
  };
  return z.preprocess(read, schema).meta({ unit });
}

const number = z.number('must be a number');

export const amount = (unit: Unit): z.ZodType<number> => typed(number.min(0, 'must not be negative'), unit, false);

export const positive = (unit: Unit, most: number = Number.MAX_SAFE_INTEGER): z.ZodType<number> =>
  typed(number.positive('must be more than 0').max(most, `must be at most ${most}`), unit, false);

export const whole = (least: number, unit: Unit = null, most: number = Number.MAX_SAFE_INTEGER): z.ZodType<number> =>
  typed(
    number.int('must be a whole number').min(least, `must be at least ${least}`).max(most, `must be at most ${most}`),
    unit,
    true,
  );

export const text = z.string('must be text').trim().min(1, 'must not be empty');
export const yesOrNo = z.union([z.boolean(), z.stringbool()], 'must be true or false');

function on24HourClock(value: unknown): string {
  const typed = String(value).trim();
  const [, hour, minutes = '00', half] = /^(0?[1-9]|1[0-2])(?:[:.](\d\d))?\s*([ap])\.?m\.?$/i.exec(typed) ?? [];
  if (!half) return typed;
  return `${String((Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0)).padStart(2, '0')}:${minutes}`;
}

export const timeOfDay = z.preprocess(
  on24HourClock,
  z.string().regex(/^(?:[01]?\d|2[0-3]):[0-5]\d$/, 'must be a time of day, such as 09:00 or 9am'),
);

export const url = z
  .url({ protocol: /^https?$/, error: 'must be an http:// or https:// address', abort: true })
  .refine((value) => !new URL(value).username, 'must not hold a user name or password');

export const oneOf = <const Values extends readonly [string, ...string[]]>(values: Values): z.ZodType<Values[number]> =>
  z.preprocess(
    (value) => (typeof value === 'string' ? value.trim().toLowerCase() : value),
    z.enum(values, `must be one of ${values.join(', ')}`),
  );

export const someOf = <const Values extends readonly [string, ...string[]]>(
  values: Values,
): z.ZodType<Values[number][]> => z.preprocess((value) => [value].flat(), z.array(oneOf(values)));

export const section = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> =>
  z.strictObject(shape, 'must be a set of keys');

export const byName = <Schema extends z.ZodType>(schema: Schema): z.ZodRecord<z.ZodString, Schema> =>
  z.record(z.string(), schema, 'must be a set of names');
