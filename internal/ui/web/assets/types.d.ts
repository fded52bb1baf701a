// What the Go side sends. The report's types mirror the JSON of `whyopt report`.

export interface Location {
  file: string;
  line: number;
  column: number;
}

export interface Note {
  message: string;
  location?: Location;
}

export interface Suggestion {
  message: string;
  assumes: string;
  flags: string[];
}

export interface Finding {
  kind: string;
  outcome: string;
  message: string;
  location?: Location;
  tags: string[];
  passes: string[];
  notes: Note[];
  suggestions: Suggestion[];
  repeats?: number;
  minor?: boolean;
}

export interface Place {
  frame: string;
  location: Location;
}

export interface Hotspot {
  rank: number;
  share: number;
  samples: number;
  library_samples?: number;
  count?: number;
  function: string;
  display: string;
  frame: string;
  location?: Location;
  inlined_at: Location[];
  origin?: Place;
  user_line?: Place;
  loop: boolean;
  loop_depth: number;
  parts?: { role: string; samples: number; share: number }[];
  findings: Finding[];
}

/** A hotspot in brief. */
export interface Tile {
  rank: number;
  share: number;
  display: string;
  frame: string;
  location?: Location;
  outcome?: string;
}

export interface Overview {
  title: string;
  ranked_by: string;
  samples: { total: number; attributed: number; other: Record<string, number>; cpu_seconds?: number };
  records: number;
  hotspots: number;
  warnings: string[];
  tiles: Tile[];
  page_size: number;
}

/** For each filter, how many records have each value. */
export type Facets = Record<"outcome" | "tag" | "pass", Record<string, number>>;

/** A record. Numbers start at 1, and 0 names none. */
export interface Row {
  number: number;
  parent: number;
  children: number;
  kind: string;
  pass: string;
  outcome: string;
  message: string;
  function: string;
  location?: Location;
  /** The hottest hotspot that the record is about. */
  rank: number;
  superseded: boolean;
}

/** A record, as it holds for one hotspot. */
export interface Remark extends Row {
  tie?: string;
  fate?: string;
  role?: string;
}

export interface Instruction {
  address: string;
  text: string;
  samples: number;
  /** The instruction's line, then the calls that lead to it from the hotspot's frame. */
  lines: Location[];
  target?: string;
  role?: string;
  /** Set when code that is not the hotspot's comes before. */
  after_gap?: boolean;
  /** Indices into the detail's remarks. */
  remarks: number[];
}

export interface Detail {
  hotspot: Hotspot;
  copies: Pick<Hotspot, "rank" | "share" | "display" | "inlined_at">[];
  instructions: Instruction[];
  remarks: Remark[];
  /** Says what is missing or cut, and how to see it. */
  notices: string[];
  /** Set if the remarks are left out until the facets have been counted. */
  partial?: boolean;
}

/** A record, with those that are near it in its file. */
export interface RecordDetail {
  row: Row;
  nearby: Page<Row>;
}

export interface Source {
  lines: string[];
  problem?: string;
}

export interface Explanation {
  name: string;
  explanation: string;
  facts: { label: string; text: string }[];
  remedies: string[];
  tags: string[];
}

export interface Page<T> {
  total: number;
  rows: T[];
}

export interface Filter {
  text: string;
  outcome: string;
  tag: string;
  pass: string;
  skip: string;
}

export interface State extends Filter {
  view: string;
  rank: string;
  record: string;
  at: string;
  kind: string;
  theme: string;
}

/** Answers the page's questions, from the server or from the page's own archive. */
export interface Backend {
  overview(): Promise<Overview>;
  facets(): Promise<Facets>;
  hotspots(filter: Filter): Promise<Page<Hotspot>>;
  detail(rank: string): Promise<Detail>;
  /** Lists records. Without a filter, those nested in another are left to `children`. */
  records(filter: Filter): Promise<Page<Row>>;
  children(parent: number, skip: number): Promise<Page<Row>>;
  record(number: string): Promise<RecordDetail>;
  source(file: string): Promise<Source>;
  explain(kind: string): Promise<Explanation>;
}

export interface Archive {
  overview: Overview;
  facets: Facets;
  hotspots: Hotspot[];
  /** By rank, for the first of the hotspots and for their copies that never ran. */
  details: Record<string, Omit<Detail, "hotspot"> & { hotspot?: Hotspot }>;
  sources: Record<string, Source>;
  kinds: Record<string, Explanation>;
  /** The records, a column for each field. Columns of text hold indices into strings. */
  strings: string[];
  columns: Record<Exclude<keyof Row, "location"> | keyof Location, number[]>;
}
