export interface Exported {
  text: string;
  /** How it differs from the page's table, if it does. */
  note?: string;
}
