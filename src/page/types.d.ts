// The types that the page's modules share. Only the type checker reads them.

type Row = Record<string, any>;
type Answer = Row & { rows: Row[] };
/** Aborting its signal cancels the calls that were made for it. */
type Job = { id: string; signal: AbortSignal };
type Call = (name: string, args?: Row, job?: Job) => Promise<Answer>;
type Span = { start: number; end: number };
type Chosen = { file: number; id: number; span?: Span };
/** `start` counts from the strip's origin. `eighths` is the height of a crowd, and 0 for a single event. */
type Piece = [
  start: number,
  length: number,
  event: number,
  colour: number,
  eighths: number,
  name?: string,
  fullName?: number,
];
type Strip = {
  origin: number;
  pieces: Piece[];
  gauge?: string;
  runs?: [start: number, length: number, label: string][];
};
type Change =
  | 'window'
  | 'cursor'
  | 'step'
  | 'scope'
  | 'lanes'
  | 'reveal'
  | 'resize'
  | 'paint'
  | 'path'
  | 'panel'
  | 'preset'
  | 'session'
  | 'steps'
  | 'bookmarks';
type Child = Node | string | null | undefined | false;
type Painter = CanvasRenderingContext2D;
/** The time that an answer is about: the arguments that ask for it, and the words that say so. */
type Cover = { args: Row; words: string };

interface HTMLElement {
  /** Of a panel: settles once it has its controls. */
  mounted?: Promise<unknown>;
}
