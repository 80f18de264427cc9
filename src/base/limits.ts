const KiB = 1024
const MiB = 1024 * KiB
const GiB = 1024 * MiB
const second = 1000
const minute = 60 * second
const hour = 60 * minute

/** Every limit, with its unit in its name and its reason beside it. */
export const limits = {
  // What users write

  /** A message, briefing, reason or memory. Anything longer belongs in a report. */
  textBytes: 1 * MiB,
  /** Every station keeps a copy of every report. */
  reportBytes: 1 * GiB,
  /** Names appear in addresses, branch names and tables. */
  nameLength: 48,
  /** A topic is one line of a listing. */
  topicLength: 200,
  /** The start of a long text that is shown only as context: on a screen, in a request, or as the goal above a task. */
  glimpseLength: 1000,
  /** The start of a task's text that is searched for paths with an owner. A pasted log would name too many. */
  ownerSearchLength: 1000,
  /** The end of an agent's output that memories are matched against, so that they follow what it is doing now. */
  recentOutputLength: 2000,
  /** Shorter id prefixes match too much to be worth looking up. */
  idPrefixLength: 4,

  // The log

  /** Twelve bits of a record's id hold its index in the segment. */
  segmentRecords: 4096,
  /** A segment or run is closed once it passes this size, so that a frame never hogs a connection. */
  segmentBytes: 256 * KiB,
  /** One record with its text. Leaves room for a persona's definition around a full-size text. */
  recordBytes: 2 * MiB,
  /** One answer to a peer's request. mplex has no flow control, so the requester paces the sender. */
  pageBytes: 1 * MiB,
  /** How long a peer may leave a request for segments unanswered before another is asked. */
  pullMs: 30 * second,
  /** A span of no more segments is read one by one, which costs less than opening an iterator. */
  shortSpanSegments: 4,
  /** Pushes that would queue beyond this are dropped, and pulled once there is room. */
  pushBacklogBytes: 8 * MiB,
  /** Recent logs whose starting points are offered as common ground when two histories differ. */
  landmarkLogs: 16,
  /** Clocks further ahead than this are not adopted, so one wrong clock cannot drag the crew along. */
  clockAheadMs: 1 * minute,
  /** Newly stored segments that are kept decoded. Under load, the collector copies all of them at each pass. */
  freshSegmentBytes: 2 * MiB,
  /** Segments that are kept decoded once they have been read back. */
  readSegmentBytes: 16 * MiB,
  /** About what decoding a record adds to its size in memory. */
  decodedRecordBytes: 1 * KiB,
  /** Segments at the end of each arriving run that are kept decoded. */
  cachedRunSegments: 16,
  /** Four times LevelDB's default, at which compaction takes a good part of a core under load. */
  storeBufferBytes: 16 * MiB,
  /** LevelDB's least. It maps each open file into memory, so with more a station's size would follow its log's. */
  storeOpenFiles: 74,
  /** Views are saved this long after a change; a crash costs only a replay of that much log. */
  viewFlushMs: 250,
  /** Unsaved view rows that force a save, to bound memory during catch-up. */
  viewFlushRows: 20_000,
  /** Receipts gathered for this long share one record. */
  receiptDelayMs: 25,

  // The mesh

  defaultPort: 7419,
  /** A frame between members: the largest record on top of an almost full segment and run. */
  frameBytes: 4 * MiB,
  /** A frame from a station that is not yet known to be a member. */
  strangerFrameBytes: 64 * KiB,
  /** How long a stranger may stay connected while it joins or introduces itself. */
  strangerMs: 10 * second,
  heartbeatMs: 3 * second,
  /** One heartbeat in this many asks for an echo. If all did, an idle station would do twice the work. */
  heartbeatsPerEcho: 10,
  /** Counted rather than timed, so that a station waking from sleep does not blame its peers. */
  missedHeartbeats: 3,
  /** When two stations dial each other at once, the spare link stays this long, so that presence does not flicker. */
  spareLinkMs: 250,
  /** Streams and connections, at once and per second. libp2p's defaults fail on bursts and behind a shared NAT. */
  burst: 256,
  dialMs: 5 * second,
  redialFirstMs: 100,
  /** Short enough that a laptop is back in the crew within seconds of waking. */
  redialLongestMs: 5 * second,
  /** How often a station that is reached through a relay is tried directly. */
  redialRelayedMs: 30 * second,
  /** A direct dial's head start over the relays. */
  relayDelayMs: 300,
  /** Relays that are asked at once. */
  relays: 3,
  /** In a larger crew, each station keeps links to a few others only. */
  fullMeshStations: 16,
  /** How long a link that is not one of those stays after it was last asked for. */
  onDemandLinkMs: 20 * second,
  /** News of links is gathered for this long before it is passed on. */
  linkStateDelayMs: 200,
  /** Addresses of one station that are dialled. A machine with containers can have dozens. */
  addresses: 32,
  /** How often a station looks for a change of its addresses, or for signs that it has slept. */
  networkCheckMs: 1 * second,
  /** Once a link is in doubt, it has this long to answer. */
  probeMs: 3 * second,
  /** Clocks that differ by more are named in `status`. */
  notableSkewMs: 30 * second,
  /** Requests for segments that one peer may have waiting. An honest one has one for each station. */
  peerRequests: 1024,
  /** Changes within this time share one announcement. */
  announceDelayMs: 10,
  /** How long a connected author gets to push its own segments before they are pulled from someone else. */
  pushGraceMs: 250,
  blobChunkBytes: 256 * KiB,
  /** Bytes of a blob in flight. Under libp2p's 4 MiB read buffer, past which a stream is reset. */
  blobWindowBytes: 2 * MiB,
  /** Bytes that a station sends, files or reads back between two collections of their buffers. */
  scavengeBytes: 1.5 * MiB,
  /** Background downloads at once, so that a backlog of reports does not starve the log. */
  blobDownloads: 4,
  /** Reports that are copied at once while they are written. Each holds a stream open; the rest come once closed. */
  liveCopies: 8,
  /** A report that is closed sooner than this is small, and is simply fetched. */
  liveCopyDelayMs: 20,
  /** How long such a copy waits for the record that closes its report. */
  liveCopyKeptMs: 30 * second,
  /** A growing file is synced in steps of this, so that neither its last fsync nor the log's waits for all of it. */
  writeOutBytes: 8 * MiB,
  /** A blob that no reachable member had is asked for again after this. */
  blobRetryMs: 30 * second,
  /** How soon a reader asks again for a live report whose stream broke. */
  liveRetryMs: 100,

  // Stations and assignments

  inviteMs: 1 * hour,
  /** A summons that its host has not accepted by then expires. */
  summonsMs: 24 * hour,
  /** Set-up and command, or an agent's turns, together, unless the persona says otherwise. */
  assignmentMs: 1 * hour,
  /** How long `message --wait` and `--await-reply` wait unless told otherwise. */
  mailWaitMs: 1 * hour,
  /** Mail or events in one page of a followed stream. */
  pageItems: 2048,
  /** Assignments that one persona may run at once on one host. */
  slots: 64,
  /** The longest that Node's timers can wait is under 25 days. */
  longestWaitMs: 24 * 24 * hour,
  /** Timers stand still while a machine sleeps, so a far deadline is compared with the clock this often. */
  deadlineCheckMs: 1 * minute,
  /** Background work that fails is tried again after this long, and then after twice as long each time. */
  retryMs: 1 * second,
  /** The longest wait between two attempts, so that a fault that has been mended is noticed soon enough. */
  longestRetryMs: 5 * minute,
  /** Failures in a row before `status` shows background work as failing. One or two may be a passing lock. */
  reportedAttempts: 3,
  /** The most failing jobs that `status` lists. Any more are likely to have the same cause. */
  listedFailures: 20,
  /** How long a branch is tried for. After that its repository has probably gone, and `apply` still works. */
  branchRetryMs: 24 * hour,
  /** Earlier snapshots that a pack may build on. More would rarely make it smaller. */
  knownSnapshots: 8,
  /** How long a start waits for its first dials before it returns. */
  firstDialsMs: 500,
  /** How long the CLI waits for a station to answer, join or stop. */
  lifecycleMs: 30 * second,
  /** How often a line of progress is redrawn. Work that takes less shows none. */
  progressMs: 200,
  /** With less room than this `doctor` warns, since one worktree with its dependencies may not fit. */
  lowDiskBytes: 1024 * MiB,
  /** With less than this it fails, since the log needs room to compact. */
  fullDiskBytes: 64 * MiB,
  /** macOS allows a socket a path of 104 bytes, and Linux 108. */
  socketPathBytes: 100,
  /** One line on the local socket: a full-size text, at six bytes a character once escaped as JSON. */
  requestBytes: 8 * MiB,
  /** Bytes of a report in one call on the local socket. */
  reportChunkBytes: 512 * KiB,
  /** Calls that a persona or a window may make in a minute. A loop makes more; a model makes a few. */
  personaCalls: 10_000,
  /** How long code, screens and others' large reports are kept, unless `keepDays` says otherwise. */
  keepMs: 30 * 24 * hour,
  /** A report up to this size is part of the paper trail, and every station keeps it for good. */
  keptReportBytes: 1 * MiB,
  /** How often old files are collected. They are kept for weeks, so a few hours more do not matter. */
  gcMs: 6 * hour,
  /** The first collection waits this long, so that it does not slow the start. */
  firstGcMs: 10 * minute,
  /** How long `redact` waits for this station's own files to be rewritten. */
  eraseWaitMs: 1 * minute,
  /** The station's own log file is rotated at this size, and one older file is kept. */
  logFileBytes: 5 * MiB,

  // The command line

  /** Rows that a listing shows a person who has not asked for more: about a screenful. */
  recentRows: 30,
  /** Once an assignment has ended, a report that stalls for this long no longer holds back the verdict. */
  reportTailMs: 5 * second,
  /** The demo takes seconds. One that takes this long is stuck, and tidies up. */
  demoMs: 2 * minute,

  // Agents

  /** From launch to an open session. Some agents take many seconds on a busy machine. */
  agentStartMs: 2 * minute,
  /** A check of an agent's login must not hold up `persona add` for long. */
  agentProbeMs: 30 * second,
  /** Adapters are hundreds of megabytes. */
  agentInstallMs: 15 * minute,
  /** The end of an agent's stderr, kept to explain a crash. */
  agentStderrBytes: 4 * KiB,
  /** A request for permission is shown whole, so a longer one is denied unasked. */
  requestSummaryLength: 8000,

  /** Turns that one word from a person may set off. Enough for a lead to run ten summonses with questions. */
  chainTurns: 40,
  /** A window that writes this soon after reading its mail is taken to be answering it, not obeying its person. */
  guestChainMs: 2 * minute,
  /** Summonses beneath a person's own. Each level knows less of what the person wanted. */
  summonDepth: 3,
  /** Agents at once on one piece of work, not counting its lead. More cost more than a person can review. */
  agentsAtOnce: 5,
  /** For one assignment, leaving out cached input. Several times what a large task takes. */
  assignmentTokens: 2_000_000,
  /** Silence after which an agent counts as stalled. After as long again, it is ended. */
  patienceMs: 10 * minute,
  /** How long an agent may be idle, paused or in trouble before its assignment is ended. */
  restMs: 24 * hour,
  /** For an agent to say what it learned, once it has finished or been released. */
  closingMs: 1 * minute,
  /** An agent that has not ended its turn this long after a cancel is stopped. */
  cancelMs: 5 * second,
  /** Denials in a row after which an agent that keeps ending its turn on them is no longer told to carry on. */
  denials: 3,
  /** Crashes after which an agent is started again without a person's word. */
  restarts: 3,
  /** Mail in one prompt. The rest waits for the next turn, but no message is ever cut. */
  promptMailBytes: 128 * KiB,
  /** A report or a diff in a prompt or a tool's result. The agent is told how to get the rest. */
  excerptBytes: 24 * KiB,
  /** How long a prompt or a tool waits for a report that is on its way. */
  excerptWaitMs: 5 * second,
  /** How much of a thread goes with each mention or reply. */
  threadBytes: 12 * KiB,
  /** How much of a report is posted as the answer in a thread. */
  answerBytes: 4 * KiB,
  /** Clients give up on an MCP tool after about a minute. */
  toolWaitMs: 45 * second,
  /** How often a turn's time and silence are measured. */
  turnTickMs: 100,
  /** Changed files that a briefing names. */
  briefedFiles: 40,
  /** An agent's raw output on its host. Anything more is dropped. */
  screenBytes: 256 * MiB,
  /** How soon a reader asks again for the screen of an agent that is between two runs. */
  screenRetryMs: 1 * second,

  // Memory

  /** A rough rule for English and code, which spares a tokenizer for each model. */
  bytesPerToken: 4,
  /** Memory in a briefing. */
  memoryTokens: 1500,
  /** Memory added in each later turn. */
  memoryTopUpTokens: 400,
  /** The share of their words that two memories must have in common to be one. */
  duplicateSimilarity: 0.7,
  /** What a memory's author and age take up in a prompt. */
  memoryLabelBytes: 40,
  /** What an agent keeps in one memory. More would crowd the rest out of its prompts. */
  factLength: 2000,
  /** Close matches that a new memory is compared with. */
  duplicateCandidates: 8,
  /** Memories that one search by an agent gives back. */
  recalledMemories: 8,
  /** Memories that are weighed for a prompt. More than its tokens could hold. */
  promptMemories: 100,
  /** The longest line or key in an agent's report that is held back until it is whole, to be masked. */
  maskedLineBytes: 2 * MiB,
  /** A page of a search index is rewritten whole when one of its memories changes, and a search visits every page. */
  indexPageMemories: 1024,
  indexPageBytes: 256 * KiB,
  /** Changes that may wait for the next search, so that writing a memory seldom costs a page. */
  unindexedMemories: 256,
  /** Folders whose repository is remembered. */
  rememberedFolders: 256,
  /** On the coarsest file systems, two changes this close together leave the same time. */
  fileTimeGrainMs: 2 * second,
  /** A file for `memory import`. It travels in one call. */
  importBytes: 4 * MiB,

  // Processes

  /** From SIGTERM to SIGKILL. Time to tidy up, yet nothing outlives its station by ten seconds. */
  stopGraceMs: 3 * second,
  /** What survives SIGKILL this long is stuck in the kernel or belongs to another user, and is given up on. */
  killWaitMs: 5 * second,
  /** The longest pause between looks at the process table while processes are being ended. */
  processPollMs: 100,
  /** Output still open this long after a program's end is held by a process that could not be traced. */
  outputDrainMs: 1 * second,
  /** Unread output kept after a program's end. More than a pipe or socket can hold. */
  outputDrainBytes: 4 * MiB,

  // Code hand-off

  /** Code in one hand-off. More is nearly always build output or data that should have been ignored. */
  codeBytes: 512 * MiB,
  /** Every hand-off adds a pack, and git searches them one by one, so past this many they are merged. */
  storePacks: 40,
  /** A scratch folder this old was left by a station that was killed. */
  staleScratchMs: 1 * hour,
  /** A copied file is recognised under another name from this size. Shorter contents match by chance. */
  recognisedCopyBytes: 16,
  /** Files that an error message lists before it says how many more there are. */
  namedFiles: 10,

  // Tasks, plans and claims

  /** Tries at a change, the first included, before a person must say whether to go on. */
  rounds: 3,
  /** Of a plan or a rules file. A plan is one record, and a person has to read it. */
  workflowFileBytes: 512 * KiB,
  /** Values in such a file, so that YAML's aliases cannot blow it up. */
  workflowFileValues: 50_000,
  planUnits: 200,
  /** Of one unit, design or claim. Overlaps are found pair by pair. */
  globs: 200,
  globLength: 1024,
  /** Reports that one briefing quotes. It names the rest. */
  briefedReports: 12,
  /** Long enough for a sitting, and short enough that a forgotten claim clears by itself. */
  claimMs: 2 * hour,
  /** The paper trail is written in batches, so that a burst of mail costs one write. */
  trailDelayMs: 200,
  /** Lines added to a paper trail in one write, which bounds the memory that catching up takes. */
  trailBatchLines: 16_384,
  /** A trail that has passed this many runs with nothing to write notes how far it has got, which costs an fsync. */
  trailSkippedRuns: 64,
  /** A file on the mail board is sent once it has been left alone for this long. */
  boardQuietMs: 1 * second,
  /** A larger report is only pointed to from the mail board, and a larger file there is not sent. */
  boardFileBytes: 4 * MiB,

  // The dashboard

  /** The least time between two overviews, so that a burst of records costs one. */
  overviewGapMs: 250,
  /** How many of the latest assignments, tasks and plans an overview reads, so that history does not slow it. */
  overviewLookBack: 50,
  /** Ended assignments that an overview lists. */
  overviewEnded: 5,
  /** The least time between two frames. Keys still feel immediate, and a flood of output is not drawn row by row. */
  frameGapMs: 40,
  /** About ten thousand lines of one tab. `crewmesh screen` has the rest. */
  scrollbackCharacters: 1 * MiB,
  /** A longer line is broken, so that drawing a screenful never wraps much more than a screenful. */
  scrollbackLineLength: 2000,
  /** How much of a report or a patch the pager holds. */
  pagerCharacters: 2 * MiB,
  /** Earlier events that the log opens with: several screenfuls. */
  logEvents: 200,
  /** How often a dashboard looks for a station that has stopped. A look costs one failed system call. */
  reconnectMs: 500,
  /** An escape that nothing follows within this time is the Esc key. */
  escapeKeyMs: 50,

  // Open windows

  /** A window opens without a station that takes longer than this. Clients give a server ten seconds. */
  guestOpenMs: 5 * second,
  /** How often a window looks for its station, and a hook for its window. A look costs one failed system call. */
  guestRetryMs: 500,
  /** A hook that finds no window for this long is in a session that has none. */
  hookSearchMs: 30 * second,
  /** How long after its last turn mail still wakes Claude Code, whose timers hold under 25 days. */
  hookWaitMs: 14 * 24 * hour,
  /** For a client's own command, such as `codex queue`. */
  clientCommandMs: 1 * minute,
  /** Answers that are kept in case their cancellation is on its way. More than a model asks for at once. */
  keptToolAnswers: 16,
  /** Senders that a notice of mail names. */
  namedSenders: 5,
} as const
