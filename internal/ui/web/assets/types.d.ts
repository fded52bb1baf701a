// What the Go side sends. The report's types mirror the JSON of `whyopt report`.

export interface Location {
  file: string;
  line: number;
  column: number;
}

/** A start address, and the first after it. */
export type Range = string[];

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
  saves: number;
  evidence: string;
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
  score?: number;
  /** Set if none of the code is the user's own. */
  foreign?: boolean;
  bound: string;
  ranges: Range[];
  function: string;
  display: string;
  frame: string;
  location?: Location;
  inlined_at: Location[];
  origin?: Place;
  user_line?: Place;
  dispatch?: Location;
  /** The calls through which most of its time came, from the nearest outward. */
  path?: { function: string; location: Location; share: number }[];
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
  lost: number;
  hotspots: number;
  warnings: string[];
  tiles: Tile[];
  page_size: number;
}

/** For each value of a filter, how many rows it would select with the other filters as they are. */
export type Facets = Record<"outcome" | "tag" | "pass" | "function" | "file", Record<string, number>>;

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
  /** These say where its first copy is, and how many have code. */
  inlined_at: Location[];
  host: string;
  copies: number;
  /** The message of its parent. */
  within: string;
}

export interface FunctionRef {
  binary: string;
  address: string;
  display: string;
}

export interface RecordCopy {
  tie: string;
  fate: string;
  role: string;
  inlined_at: Location[];
  /** Absent if no code is left, or none was found. */
  function?: FunctionRef;
  ranges: Range[];
  rank: number;
  superseded: boolean;
}

export interface RecordDetail {
  row: Row;
  copies: RecordCopy[];
  /** Outermost first. */
  ancestors: Row[];
}

/** The JSON of `whyopt annotate`. Its parts name each other by ID: a position plus one. */
export interface Annotation {
  function: string;
  display: string;
  instructions: {
    address: string;
    text: string;
    target?: string;
    samples: number;
    line?: number;
    frame: number;
    loop?: number;
    role?: string;
    behaviour?: string;
    remarks?: number[];
  }[];
  loops: { header: string; remarks: number[] }[];
  frames: { parent?: number; call_site?: Location }[];
  lines: { location: Location }[];
  remarks: AnnotatedRemark[];
}

/** One copy of a record. The page gets only those that have code and stand. */
export interface AnnotatedRemark {
  id: number;
  record: string;
  parent?: string;
  kind: string;
  outcome: string;
  message: string;
  location?: Location;
  subject: string;
  tie: string;
  fate: string;
  role?: string;
  ranges: Range[];
}

export interface Detail {
  hotspot: Hotspot;
  copies: (Pick<Hotspot, "rank" | "share" | "display" | "inlined_at"> & { address: string })[];
  /** Absent without a binary. The hotspot's records are then in untied. */
  function?: FunctionRef;
  untied: Row[];
  /** Says what is missing or cut, and how to see it. */
  notices: string[];
  /** Set if untied is left out until all records have been read. */
  partial?: boolean;
}

export interface FileRow {
  path: string;
  samples: number;
  remarks: number;
}

export interface LineSummary {
  line: number;
  samples: number;
  remarks: number;
  /** Those of the remarks that were not overturned. */
  outcomes: string[];
}

/** A function as it is reached by one path of calls, or with a rank, a hotspot within its parent. */
export interface StackNode {
  name: string;
  samples: number;
  bound?: string;
  rank?: number;
  inlined?: boolean;
  children?: StackNode[];
}

export interface Stacks {
  root: StackNode;
  notices: string[];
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
  /** The keys that remedies write as <Key>, where a remark has a value. */
  arguments: string[];
  tags: string[];
}

export interface Page<T> {
  total: number;
  rows: T[];
}

export interface Filter {
  text: string;
  function: string;
  file: string;
  outcome: string;
  tag: string;
  pass: string;
  skip: string;
}

export interface State extends Filter {
  /** The tab: "remarks", "files", "stacks", or empty for the hotspots. */
  view: string;
  /** What each tab shows: a hotspot, a record and its copy, a file, and the top of the flame graph. */
  rank: string;
  record: string;
  copy: string;
  path: string;
  zoom: string;
  /** The numbers of the records whose nested ones are listed. */
  open: string;
  /** The chosen line, or the IDs of the chosen remark's copies. */
  at: string;
  pick: string;
  kind: string;
  theme: string;
}

/** Answers the page's questions, from the server or from the page's own archive. */
export interface Backend {
  overview(): Promise<Overview>;
  hotspots(filter: Filter): Promise<Page<Hotspot>>;
  hotspotFacets(filter: Filter): Promise<Facets>;
  detail(rank: string): Promise<Detail>;
  /** Gives nothing if the archive had no room for the function. */
  code(of: FunctionRef): Promise<Annotation | undefined>;
  /** Lists records. Without a filter, those nested in another are left to `children`. */
  records(filter: Filter): Promise<Page<Row>>;
  recordFacets(filter: Filter): Promise<Facets>;
  children(parent: number, skip: number): Promise<Page<Row>>;
  record(number: string): Promise<RecordDetail>;
  files(filter: Filter): Promise<Page<FileRow>>;
  lines(path: string, filter: Filter): Promise<LineSummary[]>;
  line(path: string, line: number, filter: Filter): Promise<Page<Row>>;
  source(file: string): Promise<Source>;
  stacks(): Promise<Stacks>;
  explain(kind: string): Promise<Explanation>;
}

/** export.go and export_records.go describe these. */
export interface Archive {
  overview: Overview;
  hotspots: Hotspot[];
  details: Record<string, Omit<Detail, "hotspot"> & { hotspot?: Hotspot }>;
  code: Record<string, string>;
  stacks: Stacks;
  sources: Record<string, Source>;
  heat: Record<string, { samples: number; lines: Record<number, number> }>;
  kinds: Record<string, Explanation>;
  strings: string[];
  columns: Record<Exclude<keyof Row, "location"> | keyof Location, number[]>;
  sites: number[][];
  functions: FunctionRef[];
  copies: number[][][];
}
