// The server's JSON, as far as the page reads it. The Rust types in protocol/src are the source of truth.

/**
 * @typedef {{ id: number, name: string, color: string }} Participant
 * @typedef {Participant & { present: boolean, removed: boolean }} RosterEntry
 * @typedef {{ tick: number, who: string, color?: string | null, kind: string, what: string }} Deed
 * @typedef {"move_food" | "spawn" | "set"} GuestAction
 * @typedef {{ type: string } & Record<string, unknown>} Command
 * @typedef {{ run: number, tick: number, ids?: number[], notes?: string[] }} Applied
 * @typedef {{ path: string, message: string, line?: number, within?: [number, number] }} Fault
 * @typedef {{ code: string, detail: string, retry_after?: number, errors?: Fault[] }} Problem
 * @typedef {{ area?: number[], controls_only?: boolean, hidden?: boolean, activity?: boolean }} View
 */

/**
 * @typedef {object} Policy
 * @property {boolean} frozen
 * @property {boolean} closed
 * @property {boolean} move_food
 * @property {boolean} spawn
 * @property {boolean} set
 * @property {Record<GuestAction, number>} cooldowns
 * @property {number} predator_quota
 * @property {number} predator_seconds
 */

/**
 * @typedef {object} RoomStatus
 * @property {string} name
 * @property {string} code
 * @property {number} run
 * @property {number} seed
 * @property {string} scenario_name
 * @property {string} description
 * @property {boolean} paused
 * @property {number} speed
 * @property {number | null} [slowed]
 * @property {number} viewers
 * @property {number} present
 * @property {Policy} policy
 * @property {{ food: number, by: Participant }[]} holds
 * @property {number | null} [spotlight]
 * @property {number} guest_predators
 * @property {number[]} removed
 * @property {string | null} [notice]
 *
 * @typedef {RoomStatus & { tick: number, boids: number }} RoomSummary
 * @typedef {RoomStatus & { scenario: Scenario }} RoomView
 */

/**
 * @typedef {{ name: string, when?: string | null, do: string[] }} Rule
 * @typedef {{ kind: string } & Record<string, unknown>} Behavior
 *
 * @typedef {object} Species
 * @property {number} count
 * @property {boolean} predator
 * @property {string} [color]
 * @property {number} size
 * @property {number} trail
 * @property {Record<string, Behavior>} behaviors
 * @property {Rule[]} [rules]
 *
 * @typedef {object} Scenario
 * @property {Record<string, number>} [parameters]
 * @property {{ amount: number }[]} food
 * @property {Record<string, Species>} species
 * @property {{ label: string, path: string, range: [number, number] }[]} sliders
 */

/**
 * @typedef {object} ServerInfo
 * @property {string} version
 * @property {boolean} shared
 * @property {{ url: string, network: string }[]} addresses
 * @property {boolean} reached
 * @property {boolean} saved
 * @property {"host" | "guest"} role
 */

/**
 * @typedef {{ sensor: string, value: number | boolean | null, holds: boolean, text: string }} Reading
 * @typedef {{ rule: string, when: string | null, holds: boolean, sensors: Reading[] }} RuleCheck
 *
 * @typedef {object} Force
 * @property {string} behavior
 * @property {[number, number]} force
 * @property {number} [radius]
 * @property {number} [inner_radius]
 * @property {number} [view_angle]
 * @property {number} [neighbor_count]
 * @property {{ kind: string, id: number, offset: [number, number] } | null} target
 *
 * @typedef {object} Explanation
 * @property {number} tick
 * @property {number} id
 * @property {string} species
 * @property {number} x
 * @property {number} y
 * @property {number} vx
 * @property {number} vy
 * @property {number | null} hunger
 * @property {number} sight
 * @property {number} view_angle
 * @property {string | null} rule
 * @property {string | null} last_rule
 * @property {RuleCheck[]} conditions
 * @property {number[]} neighbors
 * @property {Force[]} forces
 * @property {[number, number]} sum
 */

/**
 * @typedef {object} Metrics
 * @property {number} population
 * @property {number | null} polarization
 * @property {number | null} hungry
 * @property {Record<string, number | null>} rules
 *
 * @typedef {{ tick: number, species: Record<string, Metrics> }} Sample
 * @typedef {Sample & { run: number, history: Sample[], changes: Deed[] }} MetricsReport
 */

/**
 * @typedef {{ run: number, tick: number }} Moment
 * @typedef {Moment & { id: number, name: string }} Bookmark
 *
 * @typedef {object} Run
 * @property {number} run
 * @property {Moment | null} from
 * @property {string} scenario_name
 * @property {number} first_tick
 * @property {number} last_tick
 * @property {boolean} current
 *
 * @typedef {Run & { events: Deed[], bookmarks: Bookmark[] }} Timeline
 */

export {};
