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
  /** A topic must fit on one line of a listing. */
  topicLength: 200,
  /**
   * How much of a long text is shown where it is only context: on a screen, in a request, or as a briefing's
   * goal.
   */
  previewLength: 1000,
  /** How much of a task's text is searched for owned paths. A pasted log would name too many. */
  ownerSearchLength: 1000,
  /**
   * How much of an agent's latest output memories are matched against, so that they suit what it is doing
   * now.
   */
  recentOutputLength: 2000,
  /** Shorter id prefixes match too much to be worth looking up. */
  idPrefixLength: 4,

  // The log

  /** Twelve bits of a record's id hold its index in the segment. */
  segmentRecords: 4096,
  /** A segment or a run of them is closed past this size, so that no frame blocks a connection for long. */
  segmentBytes: 256 * KiB,
  /** One record with its text. Leaves room for a persona's definition around a full-size text. */
  recordBytes: 2 * MiB,
  /** One answer to a peer's request. mplex has no flow control, so the requester paces the sender. */
  pageBytes: 1 * MiB,
  /** How long a peer may leave a request for segments unanswered before another is asked. */
  pullMs: 30 * second,
  /** A span of at most this many segments is read key by key, which costs less than opening an iterator. */
  shortSpanSegments: 4,
  /** Pushes that would queue beyond this are dropped, and pulled once there is room. */
  pushBacklogBytes: 8 * MiB,
  /** How many recent logs' starting points are offered to a peer, to find where two histories diverge. */
  landmarkLogs: 16,
  /**
   * A peer's clock further ahead than this is not adopted, so that one wrong clock cannot advance everyone's.
   */
  clockAheadMs: 1 * minute,
  /**
   * The cache of newly stored, decoded segments. It is small because, under load, each garbage collection
   * copies it.
   */
  freshSegmentBytes: 2 * MiB,
  /** The cache of segments that were read back from disk, which saves decoding them again. */
  readSegmentBytes: 16 * MiB,
  /** About what decoding a record adds to its size in memory. */
  decodedRecordBytes: 1 * KiB,
  /** How many segments at the end of each arriving run are cached. Only those are likely to be read soon. */
  cachedRunSegments: 16,
  /**
   * LevelDB's write buffer. With its default, a quarter of this, compaction takes much of a core under load.
   */
  storeBufferBytes: 16 * MiB,
  /**
   * The lowest value that LevelDB allows. It maps each open file into memory, so with more a station's memory
   * use would grow with its log.
   */
  storeOpenFiles: 74,
  /** Views are saved this long after a change; a crash costs only a replay of that much log. */
  viewFlushMs: 250,
  /** Unsaved view rows that force a save, to bound memory during catch-up. */
  viewFlushRows: 20_000,
  /** Receipts gathered for this long share one record. */
  receiptDelayMs: 25,

  // The mesh

  /** A fixed port, so that addresses and firewall rules stay valid across restarts. */
  defaultPort: 7419,
  /** A frame between members: the largest record on top of an almost full segment and run. */
  frameBytes: 4 * MiB,
  /**
   * A frame from a station not yet known to be a member. It is small so that strangers cannot fill memory.
   */
  strangerFrameBytes: 64 * KiB,
  /** How long a stranger may stay connected while it joins or introduces itself. */
  strangerMs: 10 * second,
  /** The time between heartbeats. With `missedHeartbeats`, it gets a dead link noticed within seconds. */
  heartbeatMs: 3 * second,
  /** One heartbeat in this many asks for an echo. If all did, an idle station would do twice the work. */
  heartbeatsPerEcho: 10,
  /**
   * Silent heartbeat intervals before a link is closed. They are counted rather than timed, so that a station
   * that wakes from sleep does not drop healthy links.
   */
  missedHeartbeats: 3,
  /**
   * When two stations dial each other at once, the spare link stays this long, so that presence does not
   * flicker.
   */
  spareLinkMs: 250,
  /** Streams and connections, at once and per second. libp2p's defaults fail on bursts and shared NATs. */
  burst: 256,
  /** The deadline for one dial, so that an address that drops packets does not hold up the next attempt. */
  dialMs: 5 * second,
  /** The first wait before a redial. It is short because most breaks are brief, and doubles each time. */
  redialFirstMs: 100,
  /** The longest wait before a redial. It is short enough that a laptop is back within seconds of waking. */
  redialLongestMs: 5 * second,
  /** How often a relayed station is dialled directly. The relayed link works, so there is no hurry. */
  redialRelayedMs: 30 * second,
  /** A direct dial's head start over the relays, so that a direct link wins where there can be one. */
  relayDelayMs: 300,
  /** Relays that are tried at once. A few make up for one that fails, without loading the whole crew. */
  relays: 3,
  /** In a larger crew, each station links to only a few others, because a full mesh grows quadratically. */
  fullMeshStations: 16,
  /** In such a crew, how long an extra link stays open after it was last needed, so that it can be reused. */
  onDemandLinkMs: 20 * second,
  /**
   * Changes to links are gathered for this long before they are passed on, so that a burst costs one message.
   */
  linkStateDelayMs: 200,
  /** Addresses of one station that are dialled. A machine with containers can have dozens. */
  addresses: 32,
  /** How often a station looks for a change of its addresses, or for signs that it has slept. */
  networkCheckMs: 1 * second,
  /**
   * How long a link that may have broken, as after a network change, has to answer a probe before it is
   * closed.
   */
  probeMs: 3 * second,
  /** Clocks that differ by more are named in `status`. */
  notableSkewMs: 30 * second,
  /**
   * Requests for segments that one peer may have waiting. An honest peer has at most one for each station.
   */
  peerRequests: 1024,
  /** Changes within this time share one announcement. */
  announceDelayMs: 10,
  /** How long a connected author gets to push its own segments before they are pulled from someone else. */
  pushGraceMs: 250,
  /** One read of a blob from disk. Several fit in `blobWindowBytes`, so reading and sending overlap. */
  blobChunkBytes: 256 * KiB,
  /** Bytes of a blob in flight. Under libp2p's 4 MiB read buffer, past which a stream is reset. */
  blobWindowBytes: 2 * MiB,
  /**
   * Bytes transferred between two forced minor garbage collections, which free the transfer's buffers
   * cheaply.
   */
  scavengeBytes: 1.5 * MiB,
  /** Background downloads at once, so that a queue of reports does not starve the log. */
  blobDownloads: 4,
  /** Reports copied at once while being written. Each holds a stream open. Others are fetched once closed. */
  liveCopies: 8,
  /** The wait before a live copy starts. A report that is closed sooner is small, and is simply fetched. */
  liveCopyDelayMs: 20,
  /** How long a finished live copy waits for the record that closes its report, before it is discarded. */
  liveCopyKeptMs: 30 * second,
  /** A growing file is synced in steps of this size, so that no fsync has to wait for all of it. */
  writeOutBytes: 8 * MiB,
  /** A blob that no reachable member had is asked for again after this. */
  blobRetryMs: 30 * second,
  /** How soon a reader asks again for a live report whose stream broke. */
  liveRetryMs: 100,

  // Stations and assignments

  /**
   * An invite's default life: long enough to carry it to another machine, short enough that a leaked one
   * expires.
   */
  inviteMs: 1 * hour,
  /**
   * By default, a summons expires if it is not accepted within this time. A host may be off for the night.
   */
  summonsMs: 24 * hour,
  /**
   * The default working time of an assignment, which ends one that hangs. It covers set-up and the command,
   * or all of an agent's turns.
   */
  assignmentMs: 1 * hour,
  /** How long `message --wait` and `--await-reply` wait unless told otherwise. */
  mailWaitMs: 1 * hour,
  /** Mail or events in one page of a followed stream, which bounds the size of one reply. */
  pageItems: 2048,
  /**
   * The most assignments that one persona may be set to run at once. Each takes a process and a folder on its
   * host.
   */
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
  /**
   * How long the delivery of a branch is retried. After that its repository has probably gone; `apply` still
   * works.
   */
  branchRetryMs: 24 * hour,
  /** Earlier snapshots that a pack may build on. More would rarely make it smaller. */
  knownSnapshots: 8,
  /** How long a start waits for its first dials, so that the next command finds reachable peers online. */
  firstDialsMs: 500,
  /** How long the CLI waits for a station to answer, join or stop. */
  lifecycleMs: 30 * second,
  /** How often a line of progress is redrawn. Work that takes less shows none. */
  progressMs: 200,
  /** With less room than this `doctor` warns, since one worktree with its dependencies may not fit. */
  lowDiskBytes: 1024 * MiB,
  /** With less room than this `doctor` fails, since the log needs room to compact. */
  fullDiskBytes: 64 * MiB,
  /** macOS allows a socket a path of 104 bytes, and Linux 108. */
  socketPathBytes: 100,
  /** One line on the local socket: a full-size text, at six bytes a character once escaped as JSON. */
  requestBytes: 8 * MiB,
  /** Bytes of a report in one call on the local socket. Once encoded, they fit well within `requestBytes`. */
  reportChunkBytes: 512 * KiB,
  /** Calls that a persona or a guest may make in a minute. Only a runaway loop makes more. */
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

  /**
   * Agent turns that one message or summons from a person may set off. Enough for a lead to run ten summonses
   * with questions.
   */
  chainTurns: 40,
  /**
   * A guest that writes this soon after reading mail is taken to be answering it, and so stays in that mail's
   * chain. Later it is taken to act for its person.
   */
  guestChainMs: 2 * minute,
  /** Levels of summonses beneath a person's own. Each level knows less of what the person wanted. */
  summonDepth: 3,
  /**
   * Agents at once in one budget group, besides its lead. More would produce more than a person can review.
   */
  agentsAtOnce: 5,
  /** Tokens for one assignment, not counting cached input. This is several times what a large task takes. */
  assignmentTokens: 2_000_000,
  /** Silence after which an agent counts as stalled. After as long again, it is ended. */
  patienceMs: 10 * minute,
  /** How long an agent may be idle, paused or in trouble before its assignment is ended. */
  idleMs: 24 * hour,
  /** The time that an agent gets to save what it learned, once it has finished or been released. */
  closingMs: 1 * minute,
  /** An agent that has not ended its turn this long after a cancel is stopped. */
  cancelMs: 5 * second,
  /** An agent that ends its turn after a denial is told to carry on, but at most this many times in a row. */
  denials: 3,
  /** How many times a crashed agent is restarted automatically. More crashes are unlikely to be chance. */
  restarts: 3,
  /** Mail in one prompt. The rest waits for the next turn, but no message is ever cut. */
  promptMailBytes: 128 * KiB,
  /** A report or a diff in a prompt or a tool's result. The agent is told how to get the rest. */
  excerptBytes: 24 * KiB,
  /** How long a prompt or a tool waits for a report that is on its way. */
  excerptWaitMs: 5 * second,
  /**
   * How much of a thread goes with each mention or reply. Every agent that is woken pays for it in tokens.
   */
  threadBytes: 12 * KiB,
  /**
   * How much of a report is posted as the answer in a thread, so that one answer does not fill `threadBytes`.
   */
  answerBytes: 4 * KiB,
  /** Clients give up on an MCP tool after about a minute. */
  toolWaitMs: 45 * second,
  /** How often a turn's time and silence are measured. */
  turnTickMs: 100,
  /** Changed files that a briefing names. The agent can get the rest from git. */
  briefedFiles: 40,
  /** An agent's raw output on its host. The rest is dropped, so that it cannot fill the disk. */
  screenBytes: 256 * MiB,
  /**
   * How soon a reader asks again for the screen of an agent whose process has stopped and may be restarted.
   */
  screenRetryMs: 1 * second,

  // Memory

  /** A rough rule for English and code, which spares a tokenizer for each model. */
  bytesPerToken: 4,
  /** Memories in a briefing: room for a few dozen facts, without crowding out the task. */
  memoryTokens: 1500,
  /** Memories added in each later turn. It is small because the additions pile up in the agent's context. */
  memoryTopUpTokens: 400,
  /**
   * The share of a new memory's words that an earlier one must make up, for the new one to count as restating
   * it.
   */
  duplicateSimilarity: 0.7,
  /** What a memory's author and age take up in a prompt. */
  memoryLabelBytes: 40,
  /** The longest memory that an agent may save. A longer one would crowd the others out of its prompts. */
  factLength: 2000,
  /** Search results that a new memory is compared with. A duplicate would rank near the top. */
  duplicateCandidates: 8,
  /** Memories that one search by an agent returns, so that the result takes little of its context. */
  recalledMemories: 8,
  /** Memories that are considered for a prompt. This is more than `memoryTokens` typically holds. */
  promptMemories: 100,
  /** The longest line or key in an agent's report that is held back until it is whole, to be masked. */
  maskedLineBytes: 2 * MiB,
  /**
   * Memories on one page of a search index. A change rewrites a whole page, which favours small pages, and a
   * search visits every page, which favours large ones.
   */
  indexPageMemories: 1024,
  /** Text on one page of a search index, so that long memories do not make a page slow to rewrite. */
  indexPageBytes: 256 * KiB,
  /**
   * Changed memories that may stay unindexed until the next search, so that a write seldom has to rewrite a
   * page.
   */
  unindexedMemories: 256,
  /** Folders whose repository is cached, which saves running git for each call. */
  rememberedFolders: 256,
  /** On the coarsest file systems, two changes this close together leave the same time. */
  fileTimeGrainMs: 2 * second,
  /** A file for `memory import`. It travels in one call, so it must fit within `requestBytes`. */
  importBytes: 4 * MiB,

  // Processes

  /**
   * From SIGTERM to SIGKILL. A process gets time to tidy up, yet none outlives its station by ten seconds.
   */
  stopGraceMs: 3 * second,
  /** A process that survives SIGKILL this long is stuck in the kernel or is another user's, and is left. */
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

  /** Attempts at a change, the first included, before a person must say whether to go on. */
  rounds: 3,
  /** The size of a plan file or a rules file. A plan is one record, and a person has to read it. */
  workflowFileBytes: 512 * KiB,
  /** Values in such a file, so that YAML's aliases cannot blow it up. */
  workflowFileValues: 50_000,
  /** Units in one plan. Their files are checked for overlaps pair by pair. */
  planUnits: 200,
  /** Globs in one unit, design or claim. Overlaps are found pair by pair. */
  globs: 200,
  /** Longer than any real path needs, and bounds the cost of matching a peer's glob. */
  globLength: 1024,
  /** Reports that one briefing quotes. It names the rest. */
  briefedReports: 12,
  /** A claim's default life. It covers a stretch of work, and a forgotten claim soon clears. */
  claimMs: 2 * hour,
  /** The paper trail is written in batches, so that a burst of mail costs one write. */
  trailDelayMs: 200,
  /** Lines added to a paper trail in one write, which bounds the memory that catching up takes. */
  trailBatchLines: 16_384,
  /**
   * A paper trail saves its position after this many runs of segments with nothing to write. Each save costs
   * an fsync.
   */
  trailSkippedRuns: 64,
  /** A file on the mail board must be unchanged for this long, so that it is not sent half written. */
  boardQuietMs: 1 * second,
  /** A larger report is only pointed to from the mail board, and a larger file there is not sent. */
  boardFileBytes: 4 * MiB,

  // The dashboard

  /** The least time between two overviews, so that a burst of records costs one. */
  overviewGapMs: 250,
  /** The latest assignments, tasks and plans that an overview reads, so that history does not slow it. */
  overviewLookBack: 50,
  /** Ended assignments that an overview lists, few enough to leave room for the open ones. */
  overviewEnded: 5,
  /** The least time between two frames. Keys feel immediate, and fast output is not drawn row by row. */
  frameGapMs: 40,
  /** About ten thousand lines of one tab. `crewmesh screen` has the rest. */
  scrollbackCharacters: 1 * MiB,
  /** A longer line is broken, so that drawing a screenful never wraps much more than a screenful. */
  scrollbackLineLength: 2000,
  /** How much of a report or a patch the pager holds, so that a huge one does not fill memory. */
  pagerCharacters: 2 * MiB,
  /** Earlier events that the log opens with: several screenfuls. */
  logEvents: 200,
  /** How often a dashboard looks for a station that has stopped. A look costs one failed system call. */
  reconnectMs: 500,
  /** An escape that nothing follows within this time is the Esc key. */
  escapeKeyMs: 50,

  // Guests

  /**
   * How long a guest's MCP server waits for its station before it starts without one. Clients allow ten
   * seconds.
   */
  guestOpenMs: 5 * second,
  /**
   * How often a guest looks for its station, and a hook for its guest. A look costs one failed system call.
   */
  guestRetryMs: 500,
  /** A hook that finds no guest for this long concludes that its session has none. */
  hookSearchMs: 30 * second,
  /**
   * How long after its last turn mail still wakes Claude Code. Its timers cannot wait for 25 days or more.
   */
  hookWaitMs: 14 * 24 * hour,
  /**
   * The deadline for a client's own command, such as `codex queue`, so that one that hangs is given up on.
   */
  clientCommandMs: 1 * minute,
  /**
   * Tool results that are kept in case the client cancels the call late. A model makes fewer calls at once.
   */
  keptToolAnswers: 16,
  /** Senders that a notice of mail names, so that the notice stays one short line. */
  namedSenders: 5,
} as const
