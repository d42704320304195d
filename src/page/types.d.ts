// The types that the page's modules share. Only the type checker reads them.

type Row = Record<string, any>;
type Answer = Row & { rows: Row[] };
type Call = (name: string, args?: Row) => Promise<Answer>;
type Span = { start: number; end: number };
type EventName = { file: number; id: number };
/** `start` counts from the strip's origin. `eighths` is the height of a crowd, and 0 for a single event. */
type Piece = [start: number, length: number, event: number, colour: number, eighths: number, name?: string];
type Strip = { origin: number; pieces: Piece[]; gauge: string };
type Change = 'window' | 'cursor' | 'filter' | 'folds' | 'panel' | 'session' | 'bookmarks';
type Child = Node | string | null | undefined | false;
type Painter = CanvasRenderingContext2D;
