/** The part of the store that its upgrade's modules may name, since the store imports them. */
export interface Statements {
  all: <Row>(sql: string, ...parameters: unknown[]) => Row[];
  get: <Row>(sql: string, ...parameters: unknown[]) => Row | undefined;
  run: (sql: string, ...parameters: unknown[]) => unknown;
}
