// Short names for the server's JSON. The types are generated from its OpenAPI document into page/types.

/** @import { components } from "../../types/api.js" */

/**
 * @typedef {components["schemas"]} Api
 *
 * @typedef {Api["Applied"]} Applied
 * @typedef {Api["Bookmark"]} Bookmark
 * @typedef {Api["Choice"]} Choice
 * @typedef {Api["Coded"]} Coded
 * @typedef {Api["Command"]} Command
 * @typedef {Api["Rewind"]} Destination
 * @typedef {Api["Edit"]} Edit
 * @typedef {Api["EditApplied"]} EditApplied
 * @typedef {Api["EntryReview"]} EntryReview
 * @typedef {Api["Evaluation"]} Evaluation
 * @typedef {Api["HandoutOptions"]} HandoutOptions
 * @typedef {Api["Experiment"]} Experiment
 * @typedef {Api["ExperimentSummary"]} ExperimentSummary
 * @typedef {Api["Explanation"]} Explanation
 * @typedef {Api["Factor"]} Factor
 * @typedef {Api["Fault"]} Fault
 * @typedef {Api["Force"]} Force
 * @typedef {Api["LibraryEntry"]} LibraryEntry
 * @typedef {Api["MetricInfo"]} Metric
 * @typedef {Api["Metrics"]} Metrics
 * @typedef {Api["MetricsReport"]} MetricsReport
 * @typedef {Api["Moment"]} Moment
 * @typedef {Api["NextValue"]} NextValue
 * @typedef {Api["Participant"]} Participant
 * @typedef {Api["Problem"]} Problem
 * @typedef {Api["Question"]} Question
 * @typedef {Api["Ranked"]} Ranked
 * @typedef {Api["Reading"]} Reading
 * @typedef {Api["Relation"]} Relation
 * @typedef {Api["Event"]} RoomEvent
 * @typedef {Api["RoomSummary"]} RoomSummary
 * @typedef {Api["RosterEntry"]} RosterEntry
 * @typedef {Api["RuleCheck"]} RuleCheck
 * @typedef {Api["RuleTally"]} RuleTally
 * @typedef {Api["Run"]} Run
 * @typedef {Api["Sample"]} Sample
 * @typedef {Api["ScenarioEntry"]} ScenarioEntry
 * @typedef {Api["DrawingStyle"]} DrawingStyle
 * @typedef {Api["FieldValue"]} FieldValue
 * @typedef {Api["Score"]} Score
 * @typedef {Api["Scores"]} ScoreReport
 * @typedef {Api["ServerInfo"]} ServerInfo
 * @typedef {Api["Timeline"]} Timeline
 * @typedef {Api["TotalValue"]} TotalValue
 * @typedef {Api["TracksReport"]} TracksReport
 * @typedef {Api["TracksSample"]} TracksSample
 * @typedef {Api["Undone"]} Undone
 * @typedef {Partial<Api["View"]>} View
 */

/**
 * A scenario as the server writes it: every behavior has its `kind`, and every list of names is a list.
 * @typedef {{ kind: string, target?: string, with?: string[] | null }} Behavior
 * @typedef {Omit<Api["Scenario"]["species"][string], "behaviors"> & { behaviors: Record<string, Behavior> }} Species
 * @typedef {NonNullable<Species["rules"]>[number]} Rule
 * @typedef {NonNullable<Species["traits"]>[string]} Trait
 * @typedef {NonNullable<Species["variables"]>[string]} Variable
 * @typedef {NonNullable<Api["Scenario"]["fields"]>[string]} WorldField
 * @typedef {Omit<NonNullable<Api["Scenario"]["play"]>, "species" | "traits"> & { species: string[], traits: string[] }} PlayTable
 * @typedef {Omit<Api["Scenario"], "species" | "play"> & { species: Record<string, Species>, play?: PlayTable }} Scenario
 *
 * @typedef {{ when?: string | null, do: string[], set?: Record<string, string | number> }} PlayerRule
 * @typedef {{ species?: string | null, traits?: Record<string, number>, rules: PlayerRule[] }} Entry
 * @typedef {Omit<Api["PlayerEntry"], "rules"> & { rules?: PlayerRule[] }} PlayerEntry
 *
 * @typedef {Api["Policy"]} Policy
 * @typedef {keyof Api["Cooldowns"] | "paint"} GuestAction
 * @typedef {Omit<RoomSummary, "tick" | "boids"> & { scenario: Scenario }} RoomView What the stream says of a room.
 */

export {};
