// The shapes of docs/api.md. Only the type checker reads this file.

/** @typedef {'attackers' | 'defenders' | ''} Side */
/** @typedef {'enforce' | 'observe'} Mode */

/**
 * @typedef {{name: string, version: string, started: string, join: string[], password: boolean, mode: Mode,
 *   admission: 'key' | 'password' | 'open', unsaved: {results: number, records: number, cause: string}, no_battles: string,
 *   recording: boolean, tick_rate_hz: number, budget_kbps: number, upload_kbps: number, found_upload_kbps: number, max_players: number,
 *   players: Player[], lobbies: Lobby[], encounters: Encounter[], scenes: Scene[],
 *   role: '' | 'lobby' | 'battle', nats: boolean, nodes: BattleNode[], invitation: Invitation, lag: Finding[], watch_only: boolean}} Status
 * @typedef {{join: string, local_join: string, outside: 'yes' | 'ipv6' | 'no' | 'asking', summary: string, advice: string[], ways: Way[],
 *   internet: boolean, router: string}} Invitation
 * @typedef {{kind: string, address: string, for: string, note: string, problem: string, round_trip_ms?: number}} Way
 * @typedef {{cause: 'link' | 'upload' | 'relay' | 'game' | 'cpu', players: number[], summary: string, advice: string}} Finding
 * @typedef {{id: string, join: string, dashboard: string, cores: number, busy: number, scenes: number, max_scenes: number,
 *   players: number, agents: number, full: boolean, draining: boolean}} BattleNode
 * @typedef {{client: number, player: string, name: string, tag: string, lobby: string, address: string, way: string, connected: boolean,
 *   battle: number, encounter: number, side: Side, ping_ms: number, loss: number, down_kbps: number, up_kbps: number}} Player
 * @typedef {{code: string, description: string, privacy: string, owner: number, players: number}} Lobby
 * @typedef {{id: number, lobby: string, location: string, dialog: boolean, lords: string[], players: number[], battle: number}} Encounter
 * @typedef {{id: number, key: string, lobby: string, location: string, scene: string, place: string, opened: string, phase: string,
 *   players: number[], spectators: number[], waiting_for: number[], agents: number, attackers: number, defenders: number, node: string, durable: boolean}} Scene
 */

/**
 * @typedef {{at: string, out_kbps: number, in_kbps: number, tick_mean_ms: number, tick_max_ms: number,
 *   players: number, agents: number, refusals: number}} Sample
 * @typedef {{at: string, battle: number, key: string, at_s: number, client: number, player: string, name: string, tag: string,
 *   reason: string, subject: string, agent?: number, object?: number, value: number, limit: number, observed: boolean}} Refusal
 * @typedef {{counts: Record<string, number>, drops: Record<string, number>, recent: Refusal[], players: Acquaintance[]}} Refusals
 * @typedef {{name: string, tag?: string}} Named
 * @typedef {Named & {player: string}} Somebody
 * @typedef {{player: string, name: string, tag: string, address: string, first_seen: string, last_seen: string, departure: string,
 *   demo: boolean, refusals: Record<string, number>}} Acquaintance
 * @typedef {Acquaintance & {known: boolean, recent: Refusal[], ban: Ban | null, bannable_address: string}} PlayerRecord
 * @typedef {{player: string, name: string, address: string, message: string, at: string}} Ban
 * @typedef {{key: string, battle: number, lobby: string, location: string, scene: string, started: string, duration_s: number,
 *   size_bytes: number, players: string[], winner: Side, reason: string, state: 'recording' | 'complete' | 'cut_short',
 *   file: string, kept: boolean}} Replay
 * @typedef {{replays: Replay[], unreadable: {file: string, problem: string}[],
 *   space: {quota_bytes: number, used_bytes: number, kept_bytes: number, room_for_battles: number, next_to_go: string}}} Replays
 * @typedef {{t: number, agent: number, troop: string, hero?: boolean, horse?: boolean, fate: string, client: number, name: string, side: Side}} Death
 * @typedef {FrameRefusal & {t: number, name: string, count: number}} ListedRefusal
 * @typedef {{deaths: Death[], refusals: ListedRefusal[], omitted: number, complete: boolean, problem: string}} ReplayEvents
 */

/**
 * @typedef {{file: string, problem: string, settings: Setting[]}} Settings
 * @typedef {{name: string, group: string, help: string, kind: string, choices: string[], value: string, default: string, set: boolean,
 *   source: string, fixed_by: string, needs_restart: boolean, pending: boolean}} Setting
 * @typedef {{name: string, kind: string, at: string, size_bytes: number}} Backup
 */

/**
 * @typedef {{id: number, key: string, battle: number, lobby: string, location: string, scene: string, started: string,
 *   ended: string, winner: Side, reason: string, players: ResultPlayer[], parties: ResultParty[], objects: ResultObject[],
 *   cause?: string, demo?: boolean, agents?: ResultAgent[]}} Result
 * @typedef {{troop: string, party: number, hero: boolean, fate: string, health: number, max_health: number, felled_by: number | null,
 *   kills: number, damage: number, weapons: {kind: string, kills: number}[]}} ResultAgent
 * @typedef {{object: number, health: number, max_health: number}} ResultObject
 * @typedef {{client: number, player: string, name: string, side: Side, presence: string, kills: number, damage: number}} ResultPlayer
 * @typedef {{party: number, name: string, client: number, side: Side, reserves: number, troops: Troop[]}} ResultParty
 * @typedef {{troop: string, survivors: number, killed: number, wounded: number, routed: number}} Troop
 */

/**
 * @typedef {{t: number, phase?: string, time_scale?: number, members?: Member[], parties?: Party[], spawned?: Spawn[], changed?: Change[],
 *   moves?: number[], removed?: {id: number, fate: string}[], objects?: FrameObject[], object_moves?: number[],
 *   removed_objects?: number[], hits?: Hit[], refusals?: FrameRefusal[], past?: Past, end?: Outcome}} Frame
 * @typedef {{fallen: {at: [number, number], side: Side}[], refusals: (FrameRefusal & {t: number})[], speeds: number[]}} Past
 * @typedef {{client: number, name: string, side: Side, presence: string, spectator: boolean, stalled?: boolean}} Member
 * @typedef {{id: number, party: number, owner: number, worked?: boolean, carries?: boolean, radius_m: number, health: number,
 *   max_health: number}} FrameObject
 * @typedef {{id: number, name: string, side: Side, player: number, owner: number, men: number, reserves: number, kills: number}} Party
 * @typedef {{id: number, horse?: boolean, hero?: boolean, troop: string, max_health: number}} Spawn
 * @typedef {{id: number, party: number, health: number, mount?: number}} Change
 * @typedef {{attacker: number, victim: number, damage: number, kind: string, shield?: boolean}} Hit
 * @typedef {{client: number, agent?: number, object?: number, reason: string, subject: string, value: number, limit: number,
 *   observed: boolean, to?: [number, number]}} FrameRefusal
 * @typedef {{winner: Side, reason: string, cause?: string, detail?: string}} Outcome
 */

/**
 * A page lives until its signal is aborted. It gets the status at once, and after every poll.
 * @typedef {{title: string, root: HTMLElement, update?: (status: Status) => void}} Page
 * @typedef {(signal: AbortSignal, parameter: string) => Page} PageMaker
 */

export {};
