// Made by `npm run generate` from the Python classes. Do not edit.

/**
 * Everything that passes between the kernel and the browser.
 */
export interface Protocol {
  request: Request;
  reply: Reply;
  seat: SeatSnapshots;
  document: DocumentView;
  sampler: "auto" | "gaussian" | "copula" | "empirical";
}
export interface Request {
  id: string;
  command:
    | EditSubspace
    | EditGraph
    | EditDecision
    | EditPlan
    | PickRow
    | UseCohort
    | AddCandidate
    | RenameCandidate
    | RemoveCandidate
    | SetValueFunction
    | SetSettings
    | SetGroups
    | UndoRedo
    | Look
    | Join
    | Restore
    | TryValues
    | Adopt
    | AddComment
    | ResolveComment
    | Sign
    | Save
    | OpenFile
    | Describe
    | FindRows
    | FindLevels
    | Suggest
    | ShowLetter
    | ZipLetters
    | Fetch;
  gesture: string | null;
  browser: string;
  author: string;
}
export interface EditSubspace {
  do: "edit_subspace";
  target: "candidate" | "cohort" | "goal";
  name?: string;
  edit: AddCondition | WriteCondition | ChangeCondition | RemoveCondition | ChangeSampling;
}
export interface AddCondition {
  do: "add_condition";
  column: string | null;
}
export interface WriteCondition {
  do: "write_condition";
  text: string;
  key?: string | null;
}
export interface ChangeCondition {
  do: "change_condition";
  key: string;
  mode?: ("range" | "values" | "same" | "within" | "at_least_own" | "at_most_own" | "hold" | "expression") | null;
  low?: string | null;
  high?: string | null;
  brush?: [number | null, number | null] | null;
  low_strict?: boolean | null;
  high_strict?: boolean | null;
  width?: string | null;
  choose?: number | null;
  unchoose?: number | null;
  negated?: boolean | null;
  gaps?: ("out" | "in" | "only") | null;
}
export interface RemoveCondition {
  do: "remove_condition";
  key: string;
}
export interface ChangeSampling {
  do: "change_sampling";
  shuffle?: boolean | null;
  uniform?: boolean | null;
  cutoff?: string | null;
  above?: boolean | null;
  nearest?: string | null;
}
export interface EditGraph {
  do: "edit_graph";
  edit: PlaceFeatures | SetArrow | SetConfounded;
}
export interface PlaceFeatures {
  do: "place_features";
  features: string[];
  where: "beside" | "last" | "apart" | "out";
  beside?: string | null;
}
export interface SetArrow {
  do: "set_arrow";
  cause: string;
  effect: string;
  present: boolean;
}
export interface SetConfounded {
  do: "set_confounded";
  member: string;
  confounded: boolean;
}
export interface EditDecision {
  do: "edit_decision";
  edit:
    | ChooseDecision
    | SetUtility
    | PasteUtilities
    | EditLabel
    | MarkOutcome
    | SetChange
    | SetAudit
    | SetProbability
    | PasteProbabilities
    | Prefer;
}
export interface ChooseDecision {
  do: "choose_decision";
  kind: "none" | "recourse" | "audit" | "stated" | "preference";
}
export interface SetUtility {
  do: "set_utility";
  action: string;
  outcome: string;
  text: string;
}
export interface PasteUtilities {
  do: "paste_utilities";
  action: string;
  outcome: string;
  text: string;
  chosen?: string[];
}
/**
 * Add an action or outcome (no ``old``), remove one (no ``new``), or rename one.
 */
export interface EditLabel {
  do: "edit_label";
  axis: "action" | "outcome";
  old?: string | null;
  new?: string | null;
}
/**
 * Say which outcome is that the goal is reached, or that the gap is material.
 */
export interface MarkOutcome {
  do: "mark_outcome";
  outcome: string;
}
export interface SetChange {
  feature: string;
  how?: ("any" | "up" | "down" | "set") | "remove" | null;
  amount?: string | null;
  low?: string | null;
  high?: string | null;
  cost?: string | null;
  choose?: number | null;
  unchoose?: number | null;
  clear?: ("levels" | "all") | null;
  do: "set_change";
  action: string;
}
export interface SetAudit {
  do: "set_audit";
  feature?: string | null;
  group?: string | null;
  versus?: string | null;
  materiality?: string | null;
  direction?: ("either" | "higher" | "lower") | null;
}
/**
 * With no ``action`` it holds for all, and then no ``text`` leaves the candidate blank.
 */
export interface SetProbability {
  do: "set_probability";
  candidate: string;
  action: string | null;
  outcome: string;
  text: string;
}
export interface PasteProbabilities {
  do: "paste_probabilities";
  candidate: string;
  action: string | null;
  outcome: string;
  text: string;
  chosen?: string[];
}
export interface Prefer {
  do: "prefer";
  candidate: string;
  place: number;
}
export interface EditPlan {
  do: "edit_plan";
  edit: Allow | LimitChange | SetPlanOptions | AdoptRegion | MakeActions | UpdateDecision;
}
/**
 * Tick features, or untick them.
 */
export interface Allow {
  do: "allow";
  features: string[];
  allowed?: boolean;
}
/**
 * Set a feature's limits or its cost, which also ticks it.
 */
export interface LimitChange {
  feature: string;
  how?: ("any" | "up" | "down" | "set") | "remove" | null;
  amount?: string | null;
  low?: string | null;
  high?: string | null;
  cost?: string | null;
  choose?: number | null;
  unchoose?: number | null;
  clear?: ("levels" | "all") | null;
  do: "limit_change";
}
export interface SetPlanOptions {
  do: "set_plan_options";
  goal?: string | null;
  k?: string | null;
  max_changes?: string | null;
}
/**
 * Add a plan's region as a candidate.
 */
export interface AdoptRegion {
  do: "adopt_region";
  plan: string;
}
/**
 * Make plans the actions of a recourse decision.
 */
export interface MakeActions {
  do: "make_actions";
  plans: string[];
}
/**
 * Give a recourse decision the Plan tab's goal, limits and costs.
 */
export interface UpdateDecision {
  do: "update_decision";
}
export interface PickRow {
  do: "pick_row";
  position: number;
  add?: boolean;
}
export interface UseCohort {
  do: "use_cohort";
}
export interface AddCandidate {
  do: "add_candidate";
  copy_of?: string | null;
}
export interface RenameCandidate {
  do: "rename_candidate";
  name: string;
  new: string;
}
export interface RemoveCandidate {
  do: "remove_candidate";
  name: string;
}
export interface SetValueFunction {
  do: "set_value_function";
  candidate?: string | null;
  kind?: ("marginal" | "conditional" | "causal") | "shared" | null;
  samplers?: string[] | null;
  sigma?: string | null;
  eta?: string | null;
}
export interface SetSettings {
  do: "set_settings";
  tolerance?: string | null;
  budget?: string | null;
  min_rows?: string | null;
  intervals?: boolean | null;
  asymmetric?: boolean | null;
}
export interface SetGroups {
  do: "set_groups";
  add?: string | null;
  remove?: string | null;
  versus?: string | null;
  with_changes?: boolean | null;
}
export interface UndoRedo {
  do: "undo" | "redo";
}
/**
 * Change what is shown, which is no edit.
 */
export interface Look {
  do: "look";
  candidate?: string | null;
  feature?: string | null;
  pairs?: string | null;
  color?: string | null;
  attribution?: string | null;
  reward?: string | null;
  plan?: string | null;
  group?: string | null;
  show_all?: boolean | null;
  width?: number | null;
}
/**
 * A browser shows the workbench.
 */
export interface Join {
  do: "join";
  keeps_work?: boolean;
}
/**
 * Bring back the edits that a notebook has kept.
 */
export interface Restore {
  do: "restore";
  kept: string;
}
/**
 * Ask what the model predicts with other values, which is no edit.
 */
export interface TryValues {
  do: "try_values";
  values?: {
    [k: string]: string | number;
  };
}
export interface Adopt {
  do: "adopt";
  name: string;
}
export interface AddComment {
  do: "comment";
  author: string;
  text: string;
  on: Anchor;
  case?: string;
}
/**
 * What a comment is about.
 */
export interface Anchor {
  kind: "whole" | "candidate" | "condition" | "arrow" | "utility" | "group";
  parts: string[];
}
export interface ResolveComment {
  do: "resolve";
  author: string;
  id: string;
}
export interface Sign {
  do: "sign";
  author: string;
  digest: string;
}
export interface Save {
  do: "save";
  path?: string | null;
  case?: string;
}
/**
 * Go on with a saved review. It is an edit, which can be undone.
 */
export interface OpenFile {
  do: "open";
  path: string;
}
export interface Describe {
  do: "describe";
  title?: string | null;
  purpose?: string | null;
}
export interface FindRows {
  do: "find_rows";
  search?: string;
  sort?: string | null;
  descending?: boolean;
  page?: number;
  candidate?: string | null;
}
export interface FindLevels {
  do: "find_levels";
  column: string;
  search: string;
}
export interface Suggest {
  do: "suggest";
  within?: string | null;
  vary?: string[];
}
export interface ShowLetter {
  do: "letter";
  row?: number;
}
export interface ZipLetters {
  do: "zip_letters";
}
export interface Fetch {
  do: "code" | "report" | "file" | "compare_samplers" | "verify";
}
export interface Reply {
  id: string;
  error: string;
  notice: string;
  text: string;
  rows: RowPage | null;
  levels: Levels | null;
  suggestions: Suggestions | null;
  tried: Tried | null;
  letter: LetterView | null;
  taken: Taken | null;
  readings: Reading[];
  place: "" | "candidates" | "plan" | "groups" | "graph" | "decision" | "settings" | "review";
  revision: number;
}
export interface RowPage {
  columns: string[];
  labels: [string, string][];
  rows: RowView[];
  count: number;
  page: number;
  pages: number;
  example: string;
  is_weighted: boolean;
}
export interface RowView {
  position: number;
  label: string;
  cells: string[];
  weight: string;
}
export interface Levels {
  levels: Level[];
  has_more: boolean;
}
export interface Level {
  index: number;
  label: string;
  count: number;
  share: string;
  chosen: boolean;
  own: boolean;
}
export interface Suggestions {
  found: Suggestion[];
  note: string;
}
export interface Suggestion {
  name: string;
  count: number;
  action: string;
  reward: string;
  adoptable: boolean;
}
export interface Tried {
  prediction: number;
  n_meeting: number;
  meets_goal: boolean;
  text: string;
  notes: string[];
}
export interface LetterView {
  row: number;
  n_rows: number;
  label: string;
  why_none: string;
  is_refused: boolean;
  text: string;
  html: string;
  file: string;
  flags: string[];
  remarks: string[];
}
/**
 * With a refusal to save: the file that is in the way, and a name that is free.
 */
export interface Taken {
  path: string;
  free: string;
  can_open: boolean;
}
/**
 * One way to read a command.
 */
export interface Reading {
  label: string;
  chosen: string[];
  gives: string[][];
}
/**
 * The traits of a seat. Each is ``None`` until it is first known.
 */
export interface SeatSnapshots {
  revision: number;
  progress: string;
  figures: {
    [k: string]: string;
  };
  header: HeaderView | null;
  editors: EditorsView | null;
  plan: PlanView | null;
  groups: GroupsView | null;
  outcome: OutcomeView;
  attribution: ChartView;
  reward: ChartView;
  status: StatusView | null;
  file: FileView | null;
  kept: KeptView | null;
  still: StillView | null;
}
export interface HeaderView {
  rows: string;
  question: string;
  function: "marginal" | "conditional" | "causal";
  function_of: string | null;
  asymmetric: boolean;
  others_edit: LoggedEditView | null;
  can_undo: boolean;
  can_redo: boolean;
  picked: number[];
  cohort: SubspaceView | null;
  cohort_rule: string;
}
export interface LoggedEditView {
  author: string;
  at: string;
  words: string;
}
export interface SubspaceView {
  form: "rows" | "uniform";
  cards: CardView[];
  columns: string[];
  labels: [string, string][];
  count: number;
  total: number;
  share: string;
  weighting: string;
  shuffle: boolean;
  nearest: NearestView | null;
  relax: Relaxation | null;
  problem: string;
  cohort: CohortCount | null;
}
export interface CardView {
  key: string;
  column: string | null;
  label: string;
  mode: "range" | "values" | "same" | "within" | "at_least_own" | "at_most_own" | "hold" | "expression";
  modes: ("range" | "values" | "same" | "within" | "at_least_own" | "at_most_own" | "hold" | "expression")[];
  source: string;
  low: string;
  high: string;
  low_strict: boolean;
  high_strict: boolean;
  width: string;
  width_unit: string;
  negated: boolean;
  missing: "out" | "in" | "only";
  missing_count: number;
  own: string;
  cost: number | null;
  histogram: Histogram | null;
  levels: Level[];
  level_count: number;
}
/**
 * Positions are shares of its width.
 */
export interface Histogram {
  counts: number[];
  inside: number[];
  is_weighted: boolean;
  /**
   * @minItems 2
   * @maxItems 2
   */
  ends: [string, string];
  own: number | null;
  low: number;
  high: number;
}
export interface NearestView {
  cutoff: string;
  above: boolean;
  n: string;
}
export interface Relaxation {
  key: string;
  text: string;
}
export interface CohortCount {
  sizes: string;
  remarks: string[];
  nobody: string;
}
export interface EditorsView {
  candidates: CandidateView[];
  selected: string;
  selected_key: string;
  suggestions: Suggestions | null;
  lit: string;
  subspace: SubspaceView | null;
  description: string;
  own_function: FunctionView;
  graph: GraphView;
  graph_in_use: boolean;
  decision: DecisionView;
  goal: SubspaceView | null;
  settings: SettingsView;
  edits: LoggedEditView[];
}
export interface CandidateView {
  name: string;
  count: string;
  editable: boolean;
}
export interface FunctionView {
  kind: ("marginal" | "conditional" | "causal") | "shared";
  samplers: string[];
  sigma: string;
  eta: string;
}
export interface GraphView {
  components: ComponentView[];
  edges: [number, number][];
  unplaced: string[];
  labels: [string, string][];
}
export interface ComponentView {
  members: string[];
  label: string;
  confounded: boolean;
}
export interface DecisionView {
  kind: ("none" | "recourse" | "audit" | "stated" | "preference") | "other";
  table: TableView | null;
  hint: string;
  first_means: string;
  changes: ChangeView[][];
  changeable: [string, string][];
  features: string[];
  audit: AuditView | null;
  stated: StatedView[];
  preference: string[];
}
export interface TableView {
  actions: string[];
  outcomes: string[];
  cells: string[][];
}
export interface ChangeView {
  feature: string;
  label: string;
  how: "any" | "up" | "down" | "set";
  hows: ("any" | "up" | "down" | "set")[];
  amount: string;
  cap_unit: string | null;
  low: string;
  high: string;
  unit: string;
  is_date: boolean;
  cost: string;
  cost_per: string;
  levels: LevelChoices | null;
  in_words: string;
  is_partly_shown: boolean;
}
export interface LevelChoices {
  listed: Level[];
  total: number;
  column: string | null;
}
export interface AuditView {
  feature: string;
  group: string;
  versus: string;
  materiality: string;
  direction: "either" | "higher" | "lower";
  unit: string;
  levels: string[];
  columns: [string, string][];
}
export interface StatedView {
  candidate: string;
  rows: string[][];
}
export interface SettingsView {
  function: FunctionView;
  tolerance: string;
  budget: string;
  min_rows: string;
  intervals: boolean;
  asymmetric: boolean;
}
export interface PlanView {
  goal: GoalView | null;
  features: FeatureLine[];
  locked: Locked[];
  alone_heading: string;
  k: string;
  max_changes: string;
  is_cohort: boolean;
  is_weighted: boolean;
  is_causal: boolean;
  results: PlanResults | null;
  chosen: string;
  problem: string;
  is_final: boolean;
}
export interface GoalView {
  source: "own" | "explainer" | "decision" | "other side";
  text: string;
  in_words: string;
  standing: string;
}
export interface FeatureLine {
  name: string;
  label: string;
  own: string;
  is_ticked: boolean;
  change: ChangeView | null;
  alone: string;
  is_enough: boolean;
  problem: string;
  strip: Strip | null;
  levels: LevelChoices | null;
}
/**
 * Positions are shares of its width.
 */
export interface Strip {
  counts: number[];
  own: number | null;
  marks: [number, number][];
}
export interface Locked {
  label: string;
  reason: string;
}
export interface PlanResults {
  summary: string;
  lines: PlanLine[];
  are_alone: boolean;
  without_plan: RowWithoutPlan[];
  n_without_plan: number;
  notes: string[];
}
export interface PlanLine {
  key: string;
  text: string;
  follows: string;
  prediction: string;
  cost: string;
  support: number | null;
  rows: string;
}
export interface RowWithoutPlan {
  label: string;
  position: number | null;
  is_proved: boolean;
}
export interface GroupsView {
  chosen: GroupColumn[];
  offered: GroupColumn[];
  protected: GroupColumn[];
  versus: string;
  with_changes: boolean;
  may_change: boolean;
  goal: string;
  goal_is_fixed: boolean;
  n_rows: number;
  is_stale: boolean;
  problem: string;
  results: GroupResults | null;
  lit: string;
}
export interface GroupColumn {
  name: string;
  label: string;
}
export interface GroupResults {
  verdict: string;
  ratios: LanesView;
  names: string[];
  chosen: ChosenGroup;
  notes: string[];
}
export interface LanesView {
  lanes: LaneView[];
  rules: number[];
  thresholds: number[];
  legend: [string, string][];
  axis: string;
  caption: string;
}
/**
 * Places are in percent of the chart's width.
 */
export interface LaneView {
  name: string;
  key: string | null;
  caption: string;
  text: string;
  bar: [number, number] | null;
  colour: string;
  opacity: number;
  interval: [number, number] | null;
}
export interface ChosenGroup {
  name: string;
  sentences: string[];
  proxies: LanesView | null;
}
/**
 * The part of the answer that the editors show.
 */
export interface OutcomeView {
  prospects: ProspectView[];
  remark: string;
  problem: string;
}
export interface ProspectView {
  action: string;
  chance: string;
  interval: string;
  expected: string;
  effort: string;
  arithmetic: string;
  best: boolean;
}
export interface ChartView {
  part: "attribution" | "reward";
  tabs: [string, string][];
  tab: string;
  message: string;
  failed: boolean;
  legend: Swatch[];
  legend_title: string;
  caption: string;
  headings: string[];
  rows: NumberRow[];
  of_features: boolean;
  folded: number;
  drawn: string[];
  show_all: boolean;
  pickers: DependencePickers | null;
  pairs: PairsView | null;
}
export interface Swatch {
  label: string;
  colour: string;
}
export interface NumberRow {
  key: string | null;
  cells: string[];
}
export interface DependencePickers {
  feature: string;
  features: [string, string][];
  color: string;
  colors: [string, string][];
}
export interface PairsView {
  feature: string;
  features: [string, string][];
  message: string;
  failed: boolean;
}
export interface StatusView {
  busy: boolean;
  chart_is_final: boolean;
  waiting: string;
  sentences: string[];
  difference: string;
  update: string;
  notes: string[];
  error: string;
}
export interface FileView {
  case: string;
  title: string;
  purpose: string;
  review: ReviewView | null;
  problem: string;
  path: string;
  trouble: string;
  unsaved: boolean;
}
export interface ReviewView {
  digest: string;
  version: number;
  anchors: AnchorView[];
  comments: CommentView[];
  signatures: SignatureView[];
  lapses: Lapse[];
  history: VersionView[];
  dropped: string[];
}
export interface AnchorView {
  anchor: Anchor;
  label: string;
}
export interface CommentView {
  id: string;
  author: string;
  at: string;
  about: string;
  was: string | null;
  text: string;
  resolved_by: string | null;
}
export interface SignatureView {
  author: string;
  at: string;
  current: boolean;
}
/**
 * The people who last signed one earlier version, and how the current one differs.
 */
export interface Lapse {
  signers: string[];
  version: number | null;
  changes: string[];
  effects: string[];
  answer_then: string;
  answer_now: string;
}
export interface VersionView {
  number: number;
  signers: string[];
  answer: string;
}
/**
 * The edits, for the notebook to keep.
 */
export interface KeptView {
  revision: number;
  edits: string | null;
  about: string;
}
export interface StillView {
  revision: number;
  bundle: {
    [k: string]: string;
  };
  is_active: boolean;
}
export interface DocumentView {
  fingerprint: string;
  report: string;
  earlier: number | null;
  review: ReviewView;
}

export const SAMPLER_NAMES = ["auto","gaussian","copula","empirical"] as const;
