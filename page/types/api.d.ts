// Generated from /openapi.json by `npm run generate`. Do not edit it.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Rooms: {
            rooms: components["schemas"]["RoomSummary"][];
        };
        RoomSummary: {
            name: string;
            code: string;
            run: number;
            seed: number;
            scenario_name: string;
            title?: string | null;
            saved_as?: string | null;
            undo?: components["schemas"]["Coded"] | null;
            redo?: components["schemas"]["Coded"] | null;
            description: string;
            paused: boolean;
            speed: number;
            slowed?: number | null;
            viewers: number;
            present: number;
            policy: components["schemas"]["Policy"];
            holds: components["schemas"]["Hold"][];
            spotlight?: number | null;
            guest_predators: number;
            removed: number[];
            notice?: string | null;
            notice_reason?: components["schemas"]["Coded"] | null;
            forked_from: components["schemas"]["ForkedFrom"] | null;
            players?: number;
            round?: components["schemas"]["Round"] | null;
            tick: number;
            boids: number;
        };
        Coded: {
            code: string;
            field?: string | null;
            args?: components["schemas"]["Object"];
        };
        Policy: {
            frozen?: boolean;
            closed?: boolean;
            move_food?: boolean;
            spawn?: boolean;
            set?: boolean;
            paint?: boolean;
            play?: boolean;
            fly_predators?: boolean;
            leaderboard?: boolean;
            cooldowns?: components["schemas"]["Cooldowns"];
            predator_quota?: number;
            predator_seconds?: number;
            steered_entries?: boolean;
            shown_entry?: number | null;
            experiments?: boolean;
            shown_experiment?: number | null;
            hide_verdict?: boolean;
            compared_room?: string | null;
            shown_room?: string | null;
        };
        Cooldowns: {
            move_food?: number;
            spawn?: number;
            set?: number;
        };
        Hold: {
            food: number;
            by: components["schemas"]["Participant"];
        };
        Participant: {
            id: number;
            name: string;
            color: string;
        };
        ForkedFrom: {
            room: string;
            tick: number;
        };
        Round: {
            number: number;
            starts: number;
            ends?: number | null;
            over: boolean;
        };
        NewRoom: {
            name: string;
            scenario: unknown;
            seed: number | null;
            paused: boolean;
        };
        Applied: {
            run: number;
            tick: number;
            ids?: number[];
            notes?: string[];
            note_reasons?: components["schemas"]["Coded"][];
            scheduled?: number | null;
        };
        Joined: {
            token: string;
            id: number;
            name: string;
            color: string;
        };
        RosterEntry: {
            id: number;
            name: string;
            color: string;
            present: boolean;
            removed: boolean;
        };
        ScenarioEntry: {
            name: string;
            description: string;
        };
        MetricInfo: {
            name: string;
            label: string;
            label_of: string;
            gloss: string;
            help: string;
            unit: components["schemas"]["MetricUnit"];
            kind: components["schemas"]["MetricKind"];
            needs?: components["schemas"]["MetricNeeds"] | null;
            optional: boolean;
            all_species: boolean;
        };
        MetricUnit: "number" | "count" | "boids" | "share" | "length" | "speed" | "degrees" | "ticks" | "aspect_ratio" | "standard_deviation";
        MetricKind: "statistic" | "level" | "total";
        MetricNeeds: "feeding" | "catching" | "breeding" | "death" | "hunters" | "age" | "grass" | "fields" | "rules" | "traits" | "variables" | "metrics";
        DrawingStyle: {
            colors: string[];
            background?: string | null;
            dark: boolean;
        };
        State: {
            tick: number;
            hash: string;
            food: components["schemas"]["Food"][];
            obstacles: components["schemas"]["Obstacle"][];
            walls?: components["schemas"]["Wall"][];
            grass?: components["schemas"]["GrassCells"] | null;
            fields?: {
                [key: string]: components["schemas"]["FieldCells"];
            };
            boids: components["schemas"]["Boid"][];
        };
        Food: {
            id: number;
            x: number;
            y: number;
            amount: number;
        };
        Obstacle: {
            id: number;
            x: number;
            y: number;
            radius: number;
        };
        Wall: {
            id: number;
            points: number[][];
        };
        GrassCells: {
            cell: number;
            columns: number;
            rows: number;
            bare: number[];
        };
        FieldCells: {
            cell: number;
            columns: number;
            rows: number;
            values: number[];
        };
        Boid: {
            id: number;
            species: string;
            x: number;
            y: number;
            vx: number;
            vy: number;
            rule?: string | null;
            hunger?: number | null;
            age?: number | null;
            rest?: number | null;
            owner?: number | null;
            goal?: number[] | null;
            traits?: {
                [key: string]: number;
            };
            variables?: {
                [key: string]: number;
            };
        };
        Explanation: {
            tick: number;
            id: number;
            species: string;
            x: number;
            y: number;
            vx: number;
            vy: number;
            hunger?: number | null;
            age?: number | null;
            rest?: number | null;
            owner?: number | null;
            goal?: number[] | null;
            traits?: {
                [key: string]: number;
            };
            variables?: {
                [key: string]: number;
            };
            expressions?: components["schemas"]["Evaluation"][];
            next_variables?: components["schemas"]["NextValue"][];
            definitions?: components["schemas"]["DefinitionValue"][];
            totals?: components["schemas"]["TotalValue"][];
            fields?: components["schemas"]["FieldValue"][];
            adds?: components["schemas"]["Evaluation"][];
            sight: number;
            view_angle: number;
            rule?: string | null;
            last_rule?: string | null;
            private?: boolean;
            conditions: components["schemas"]["RuleCheck"][];
            neighbors: number[];
            forces: components["schemas"]["Force"][];
            sum: number[];
            force: number[];
            next_velocity: number[];
        };
        Evaluation: {
            key: string;
            expression: string;
            value?: number | null;
        };
        NextValue: {
            name: string;
            value: number;
            rule?: string | null;
            expression?: string | null;
        };
        DefinitionValue: {
            name: string;
            expression: string;
            value: (number | null)[];
        };
        TotalValue: {
            key: string;
            expression: string;
            value: (number | null)[];
            radius: number;
            neighbor_count: number;
            neighbors: number[];
        };
        FieldValue: {
            field: string;
            expression: string;
            definition?: string | null;
            offset?: number[] | null;
            value: (number | null)[];
        };
        RuleCheck: {
            rule: string;
            when?: string | null;
            holds: boolean;
            sensors: components["schemas"]["Reading"][];
        };
        Reading: {
            sensor: string;
            value: unknown;
            holds: boolean;
            negated: boolean;
            comparison?: string | null;
            bound?: number | null;
            state?: string | null;
            bound_state?: string | null;
            text: string;
        };
        Force: {
            behavior: string;
            kind: string;
            weight: number;
            scale?: number | null;
            force: number[];
            radius?: number;
            inner_radius?: number;
            view_angle?: number;
            neighbor_count?: number;
            neighbors?: number[];
            target?: components["schemas"]["Target"] | null;
        };
        Target: {
            kind: string;
            id: number;
            offset: number[];
        };
        MetricsReport: {
            run: number;
            tick: number;
            species: {
                [key: string]: components["schemas"]["Metrics"];
            };
            history: components["schemas"]["Sample"][];
            changes: components["schemas"]["Event"][];
        };
        Metrics: {
            population: number;
            speed?: number | null;
            polarization?: number | null;
            milling?: number | null;
            nearest?: number | null;
            neighbors?: number | null;
            flocks?: number | null;
            hungry?: number | null;
            rules: {
                [key: string]: number | null;
            };
            bites?: number | null;
            catches?: number | null;
            births?: number | null;
            deaths?: number | null;
            caught?: number | null;
            energy?: number | null;
            age?: number | null;
            traits?: {
                [key: string]: number | null;
            };
            variables?: {
                [key: string]: number | null;
            };
            grass?: number | null;
            fields?: {
                [key: string]: number | null;
            };
            to_center?: number | null;
            elongation?: number | null;
            bearing?: number | null;
            beside?: number | null;
            speed_sd?: number | null;
        };
        Sample: {
            tick: number;
            species: {
                [key: string]: components["schemas"]["Metrics"];
            };
        };
        Event: {
            tick: number;
            by: components["schemas"]["EventAuthor"];
            who: string;
            color?: string | null;
            kind: string;
            what: string;
            action?: components["schemas"]["Coded"] | null;
            record?: number | null;
            inherited: boolean;
        };
        EventAuthor: "host" | "participant" | "guest";
        Syntax: "json" | "toml";
        TracksReport: {
            time_column?: string | null;
            time_unit?: string | null;
            frame_rate?: number | null;
            length_unit?: string | null;
            sight: number;
            samples: components["schemas"]["TracksSample"][];
            notes: string[];
            note_reasons: components["schemas"]["Coded"][];
            questions: components["schemas"]["Question"][];
        };
        TracksSample: {
            time: number;
            species: {
                [key: string]: components["schemas"]["Metrics"];
            };
        };
        Question: {
            prompt: string;
            reason: components["schemas"]["Coded"];
            choices: components["schemas"]["Choice"][];
        };
        Choice: {
            option: string;
            value: string;
            label: string;
            reason: components["schemas"]["Coded"];
        };
        StepBody: {
            ticks: number | null;
            commands: components["schemas"]["Command"][];
            state: boolean;
            type: "step" | null;
        };
        Command: {
            type: "move_food";
            id: number;
            x: number;
            y: number;
        } | {
            type: "place_food";
            id: number;
            x: number;
            y: number;
        } | {
            type: "add_food";
            x?: number | null;
            y?: number | null;
            amount?: number | null;
        } | {
            type: "remove_food";
            id: number;
        } | {
            type: "add_obstacle";
            x: number;
            y: number;
            radius: number;
        } | {
            type: "move_obstacle";
            id: number;
            x: number;
            y: number;
            radius?: number | null;
        } | {
            type: "remove_obstacle";
            id: number;
        } | {
            type: "add_wall";
            points: number[][];
        } | {
            type: "move_wall";
            id: number;
            points: number[][];
        } | {
            type: "remove_wall";
            id: number;
        } | {
            type: "paint";
            field: string;
            x: number;
            y: number;
            radius: number;
            amount: number;
        } | {
            type: "set_field";
            field: string;
            values: number[];
            first?: number | null;
        } | {
            type: "spawn";
            species: string;
            x?: number | null;
            y?: number | null;
            count?: number | null;
            visit?: number | null;
            traits?: components["schemas"]["Numbers"] | null;
            variables?: components["schemas"]["VariableValues"] | null;
        } | {
            type: "set_variables";
            id: number;
            variables: components["schemas"]["VariableValues"];
        } | {
            type: "set_variables_of_many";
            ids: number[];
            variables: components["schemas"]["VariableLists"];
        } | {
            type: "move_boid";
            id: number;
            x: number;
            y: number;
        } | {
            type: "remove_boid";
            id: number;
        } | {
            type: "steer";
            id: number;
            x?: number | null;
            y?: number | null;
        } | {
            type: "steer_many";
            goals: number[][];
            clear?: number[];
        } | {
            type: "add_forces";
            forces: number[][];
        } | {
            type: "set_owner";
            id: number;
            player?: number | null;
        } | {
            type: "play";
            player?: number | null;
            species?: string | null;
            traits?: components["schemas"]["Numbers"];
            rules?: components["schemas"]["PlayerRule"][] | null;
        } | {
            type: "leave";
            player?: number | null;
        } | {
            type: "renumber_players";
            ids: number[][];
        } | {
            type: "start_round";
            ticks?: number | null;
            countdown?: number | null;
        } | {
            type: "end_round";
        } | {
            type: "clear_predators";
        } | {
            type: "set";
            path: string;
            value: unknown;
        } | {
            type: "patch";
            patch: components["schemas"]["Object"];
        } | {
            type: "replace";
            scenario: components["schemas"]["Object"];
        } | {
            type: "release_food";
            id: number;
        } | {
            type: "pause";
        } | {
            type: "resume";
        } | {
            type: "step";
            ticks?: number | null;
        } | {
            type: "set_speed";
            speed: number;
        } | {
            type: "reset";
            seed?: number | null;
            restore: boolean;
        } | {
            type: "load";
            scenario: unknown;
            seed?: number | null;
        } | {
            type: "set_policy";
            policy: components["schemas"]["Object"];
        } | {
            type: "spotlight";
            id: number | null;
        } | {
            type: "remove_participant";
            id: number;
        } | {
            type: "readmit";
            id: number;
        };
        PlayerRule: {
            when?: string | null;
            do: string[];
            set?: {
                [key: string]: number | string;
            };
        };
        Stepped: {
            run: number;
            tick: number;
            ids?: number[];
            notes?: string[];
            note_reasons?: components["schemas"]["Coded"][];
            scheduled?: number | null;
            state?: components["schemas"]["State"] | null;
        };
        Batch: {
            commands: components["schemas"]["Command"][];
            at_tick?: number | null;
            drag?: number | null;
        };
        Scheduled: {
            id: number;
            at_tick: number;
            commands: components["schemas"]["Command"][];
        };
        Library: {
            worlds: components["schemas"]["LibraryEntry"][];
        };
        LibraryEntry: {
            name: string;
            title: string;
            description: string;
            saved: number;
        };
        HandoutOptions: {
            question: string;
            only_sliders: boolean;
            paused: boolean;
        };
        Handout: {
            world: string;
        };
        Edit: {
            type: "add_species";
            name: string;
        } | {
            type: "rename_species";
            species: string;
            name: string;
        } | {
            type: "relate";
            species: string;
            relation: components["schemas"]["Relation"];
            other: string;
            on: boolean;
        } | {
            type: "remove";
            path: string;
        };
        Relation: "hunts" | "flees" | "flocks_with" | "eats";
        EditApplied: {
            run: number;
            tick: number;
            ids?: number[];
            notes?: string[];
            note_reasons?: components["schemas"]["Coded"][];
            scheduled?: number | null;
            removed: string[];
        };
        Undone: {
            run: number;
            tick: number;
            ids?: number[];
            notes?: string[];
            note_reasons?: components["schemas"]["Coded"][];
            scheduled?: number | null;
            action: components["schemas"]["Coded"];
            rewind?: components["schemas"]["Rewind"] | null;
        };
        Rewind: {
            tick?: number | null;
            run?: number | null;
            bookmark?: number | null;
            before?: number | null;
        };
        Scores: {
            tick: number;
            round?: components["schemas"]["Round"] | null;
            players: number;
            hidden: boolean;
            scores: components["schemas"]["Score"][];
            now?: components["schemas"]["Standing"] | null;
        };
        Score: {
            id: number;
            name: string;
            color: string;
            place: number;
            score: number;
            alive: number;
            lifetime: number;
            steered: number;
            catches: number;
            bites: number;
            births: number;
            caught: number;
            points: number;
            species: string;
            traits: {
                [key: string]: number;
            };
            caught_by?: string | null;
            caught_by_player?: number | null;
        };
        Standing: {
            alive: number;
            catches: number;
            caught: number;
            caught_by?: string | null;
            caught_by_player?: components["schemas"]["Participant"] | null;
            rest: number;
        };
        Players: {
            players: components["schemas"]["Participant"][];
        };
        Cost: {
            cost: number;
        };
        Entries: {
            entries: components["schemas"]["PlayerEntry"][];
        };
        PlayerEntry: {
            id: number;
            name: string;
            color: string;
            species: string;
            traits?: {
                [key: string]: number;
            };
            rules?: components["schemas"]["PlayerRule"][] | null;
            score?: number | null;
            tallies?: components["schemas"]["RuleTally"][];
        };
        RuleTally: {
            fired: number;
            caught: number;
            catches: number;
        };
        EntryReview: {
            entry: components["schemas"]["Entry"];
            errors: components["schemas"]["Fault"][];
            warnings: components["schemas"]["Fault"][];
        };
        Entry: {
            species?: string | null;
            traits?: {
                [key: string]: number;
            };
            rules: components["schemas"]["PlayerRule"][];
        };
        Fault: {
            path: string;
            message: string;
            reason: components["schemas"]["Coded"];
            line?: number | null;
            column?: number | null;
            within?: number[] | null;
        };
        Run: {
            run: number;
            from?: components["schemas"]["Moment"] | null;
            scenario_name: string;
            title?: string | null;
            began?: number | null;
            seed: number;
            first_tick: number;
            last_tick: number;
            current: boolean;
            changes: boolean;
        };
        Moment: {
            run: number;
            tick: number;
        };
        Timeline: {
            run: number;
            from?: components["schemas"]["Moment"] | null;
            scenario_name: string;
            title?: string | null;
            began?: number | null;
            seed: number;
            first_tick: number;
            last_tick: number;
            current: boolean;
            changes: boolean;
            events: components["schemas"]["Event"][];
            bookmarks: components["schemas"]["Bookmark"][];
            shared_bookmarks: number[];
        };
        Bookmark: {
            id: number;
            name: string;
            run: number;
            tick: number;
        };
        Fork: {
            name: string | null;
            tick?: number | null;
            run?: number | null;
            bookmark?: number | null;
            before?: number | null;
            paused: boolean | null;
            seed?: number | null;
        };
        NewBookmark: {
            name: string;
            tick: number | null;
            run: number | null;
        };
        Experiments: {
            experiments: components["schemas"]["ExperimentSummary"][];
        };
        ExperimentSummary: {
            id: number;
            room: string;
            title: string;
            author?: components["schemas"]["Participant"] | null;
            state: components["schemas"]["ExperimentState"];
            runs: number;
            done: number;
            created?: number | null;
            design: components["schemas"]["ExperimentDesign"];
        };
        ExperimentState: "predicting" | "running" | "done" | "canceled";
        ExperimentDesign: {
            has_title: boolean;
            metric: string;
            species: string[];
            factors: components["schemas"]["Factor"][];
            seeds: number;
            ticks: number;
            skip: number;
            last: boolean;
            from_tick: number;
            entries?: number | null;
        };
        Factor: {
            path?: string | null;
            slider?: string | null;
            values: string[];
        };
        NewExperiment: {
            room: string;
            from_moment: boolean;
            against?: string | null;
            against_room?: string | null;
            vary: components["schemas"]["Varied"][];
            seeds: number;
            ticks: number;
            skip: number;
            every?: number | null;
            last: boolean;
            metric: string;
            species?: string | null;
            title?: string | null;
            predict: boolean;
        };
        Varied: {
            path: string;
            values: unknown[];
        };
        Experiment: {
            id: number;
            room: string;
            title: string;
            author?: components["schemas"]["Participant"] | null;
            state: components["schemas"]["ExperimentState"];
            runs: number;
            done: number;
            created?: number | null;
            design: components["schemas"]["ExperimentDesign"];
            changed: string;
            measured: string;
            method: string;
            notes: string[];
            outcomes: components["schemas"]["Outcome"][];
            ranking?: components["schemas"]["Ranked"][];
            verdict?: components["schemas"]["Verdict"] | null;
            predictions?: components["schemas"]["Predictions"] | null;
            command: string;
            files: string[];
            notice?: string | null;
        };
        Outcome: {
            label: string;
            setting: string;
            x?: number | null;
            mean?: number | null;
            low?: number | null;
            high?: number | null;
            points: components["schemas"]["Point"][];
        };
        Point: {
            run: number;
            seed: number;
            value?: number | null;
            died_at?: number | null;
            at_limit: boolean;
        };
        Ranked: {
            id: number;
            name: string;
            color: string;
            place: number;
            mean: number;
            low?: number | null;
            high?: number | null;
            best_place?: number | null;
            worst_place?: number | null;
            wins: number;
        };
        Verdict: {
            sentence: string;
            findings: components["schemas"]["Coded"][];
            p?: number | null;
            answer?: number | null;
        };
        Predictions: {
            question: string;
            choices: string[];
            voters: number;
            votes: number[];
        };
        Forecast: {
            runs: number;
            seconds: number;
            others: number;
        };
        NewTournament: {
            seeds: number;
            ticks?: number | null;
        };
        Vote: {
            choice: number;
        };
        RunAsRoom: {
            run: number;
            name?: string | null;
            paused: boolean;
        };
        View: {
            area?: number[] | null;
            pixels?: number | null;
            controls_only: boolean;
            hidden: boolean;
            activity: boolean;
        };
        ServerInfo: {
            version: string;
            shared: boolean;
            addresses: components["schemas"]["Address"][];
            reached: boolean;
            saved: boolean;
            role: components["schemas"]["Role"];
            no_phones?: components["schemas"]["NoPhones"] | null;
            switchable: boolean;
            system?: string | null;
        };
        Address: {
            url: string;
            network: string;
        };
        Role: "host" | "guest";
        NoPhones: "not_shared" | "no_network" | "unlikely_network" | "not_reached";
        Sharing: {
            on: boolean;
        };
        Format: "binary" | "json";
        Problem: {
            status: number;
            title: string;
            code: string;
            detail: string;
            reason: components["schemas"]["Coded"];
            retry_after?: number | null;
            errors?: components["schemas"]["Fault"][];
        };
        behavior: {
            kind: "separation";
            weight: number;
            scale: number | string | null;
            radius?: number | null;
            inner_radius: number;
            view_angle?: number | null;
            nearest?: number | null;
            with?: string[] | null;
            include_self: boolean;
            falloff?: ("linear" | "unit" | "inverse") | null;
            response: "steer" | "raw" | "direction";
        } | {
            kind: "alignment";
            weight: number;
            scale: number | string | null;
            radius?: number | null;
            inner_radius: number;
            view_angle?: number | null;
            nearest?: number | null;
            with?: string[] | null;
            include_self: boolean;
            falloff?: ("linear" | "unit" | "inverse") | null;
            response: "steer" | "raw" | "direction";
        } | {
            kind: "cohesion";
            weight: number;
            scale: number | string | null;
            radius?: number | null;
            inner_radius: number;
            view_angle?: number | null;
            nearest?: number | null;
            with?: string[] | null;
            include_self: boolean;
            falloff?: ("linear" | "unit" | "inverse") | null;
            response: "steer" | "raw" | "direction";
        } | {
            kind: "seek";
            weight: number;
            scale: number | string | null;
            target: string;
            in_sight: boolean;
        } | {
            kind: "flee";
            weight: number;
            scale: number | string | null;
            target: string;
            in_sight: boolean;
        } | {
            kind: "pursue";
            weight: number;
            scale: number | string | null;
            target: string;
            in_sight: boolean;
        } | {
            kind: "evade";
            weight: number;
            scale: number | string | null;
            target: string;
            in_sight: boolean;
        } | {
            kind: "arrive";
            weight: number;
            scale: number | string | null;
            target: string;
            in_sight: boolean;
            slowing_radius: number;
        } | {
            kind: "wander";
            weight: number;
            scale: number | string | null;
            ahead: number;
            radius: number;
        } | {
            kind: "avoid_collision";
            weight: number;
            scale: number | string | null;
            brake: number;
        } | {
            kind: "avoid_obstacles";
            weight: number;
            scale: number | string | null;
            brake: number;
        } | {
            kind: "stay_inside";
            weight: number;
            scale: number | string | null;
            margin: number;
        } | {
            kind: "drift";
            weight: number;
            scale: number | string | null;
            x: number;
            y: number;
        } | {
            kind: "force";
            weight: number;
            scale: number | string | null;
            formula: string;
        };
        Scenario: {
            title?: string | null;
            description: string;
            world: {
                width: number;
                height: number;
                edges: "wrap" | "bounce";
            };
            parameters?: {
                [key: string]: number;
            };
            definitions?: {
                [key: string]: number | string;
            };
            formulas?: {
                [key: string]: number | string;
            };
            fields?: {
                [key: string]: {
                    formula?: number | string | null;
                    cell?: number | null;
                    start: number | string | null;
                    picture?: string | null;
                    text?: string | null;
                    diffuse: number | string | null;
                    next?: number | string | null;
                    range?: number[] | null;
                    color?: string | null;
                    pixels?: {
                        of: string;
                        png: string;
                    } | null;
                };
            };
            grass?: {
                cell: number;
                regrow: number;
                start: number;
            } | null;
            food: {
                x?: number | null;
                y?: number | null;
                amount: number;
            }[];
            obstacles: {
                x: number;
                y: number;
                radius: number;
            }[];
            walls?: {
                points: number[][];
            }[];
            signs?: {
                text: string;
                x: number;
                y: number;
            }[];
            groups?: {
                [key: string]: string[];
            };
            species: {
                [key: string]: {
                    count: number;
                    predator: boolean;
                    color?: string | null;
                    colors?: string[];
                    size: number;
                    trail: number;
                    min_speed: number;
                    max_speed: number;
                    max_force?: number | null;
                    max_turn: number;
                    noise: number;
                    sight: number;
                    view_angle: number;
                    anticipation: number;
                    lookahead: number;
                    clearance: number;
                    start_radius?: number | null;
                    start_area?: number[] | null;
                    start_speed: number;
                    boids?: {
                        x: number;
                        y: number;
                        vx: number;
                        vy: number;
                        hunger?: number | null;
                        traits?: {
                            [key: string]: number;
                        };
                        variables?: {
                            [key: string]: number | string;
                        };
                    }[];
                    traits?: {
                        [key: string]: {
                            start: number | number[];
                            range?: number[] | null;
                            mutation: number;
                            description?: string | null;
                        };
                    };
                    variables?: {
                        [key: string]: {
                            start: number | string | number[];
                            next?: number | string | null;
                            range?: number[] | null;
                            wraps: boolean;
                            states?: string[];
                        };
                    };
                    feeding?: {
                        start: number[];
                        full: number;
                        reach: number;
                        gain: number;
                        bite: number;
                        decay: number;
                        graze: number;
                        cost: number | string | null;
                    } | null;
                    catching?: {
                        target: string;
                        reach: number;
                        respawn: boolean;
                        gain: number;
                        success: number | string | null;
                        rest: number;
                    } | null;
                    death?: {
                        when?: number | string | null;
                        chance: number | string;
                    } | null;
                    breeding?: {
                        when?: number | string | null;
                        chance: number | string;
                        share: number;
                        limit: number;
                    } | null;
                    behaviors: {
                        separation?: {
                            kind?: "separation";
                            weight: number;
                            scale: number | string | null;
                            radius?: number | null;
                            inner_radius: number;
                            view_angle?: number | null;
                            nearest?: number | null;
                            with?: string[] | null;
                            include_self: boolean;
                            falloff?: ("linear" | "unit" | "inverse") | null;
                            response: "steer" | "raw" | "direction";
                        } | components["schemas"]["behavior"];
                        alignment?: {
                            kind?: "alignment";
                            weight: number;
                            scale: number | string | null;
                            radius?: number | null;
                            inner_radius: number;
                            view_angle?: number | null;
                            nearest?: number | null;
                            with?: string[] | null;
                            include_self: boolean;
                            falloff?: ("linear" | "unit" | "inverse") | null;
                            response: "steer" | "raw" | "direction";
                        } | components["schemas"]["behavior"];
                        cohesion?: {
                            kind?: "cohesion";
                            weight: number;
                            scale: number | string | null;
                            radius?: number | null;
                            inner_radius: number;
                            view_angle?: number | null;
                            nearest?: number | null;
                            with?: string[] | null;
                            include_self: boolean;
                            falloff?: ("linear" | "unit" | "inverse") | null;
                            response: "steer" | "raw" | "direction";
                        } | components["schemas"]["behavior"];
                        seek?: {
                            kind?: "seek";
                            weight: number;
                            scale: number | string | null;
                            target: string;
                            in_sight: boolean;
                        } | components["schemas"]["behavior"];
                        flee?: {
                            kind?: "flee";
                            weight: number;
                            scale: number | string | null;
                            target: string;
                            in_sight: boolean;
                        } | components["schemas"]["behavior"];
                        pursue?: {
                            kind?: "pursue";
                            weight: number;
                            scale: number | string | null;
                            target: string;
                            in_sight: boolean;
                        } | components["schemas"]["behavior"];
                        evade?: {
                            kind?: "evade";
                            weight: number;
                            scale: number | string | null;
                            target: string;
                            in_sight: boolean;
                        } | components["schemas"]["behavior"];
                        arrive?: {
                            kind?: "arrive";
                            weight: number;
                            scale: number | string | null;
                            target: string;
                            in_sight: boolean;
                            slowing_radius: number;
                        } | components["schemas"]["behavior"];
                        wander?: {
                            kind?: "wander";
                            weight: number;
                            scale: number | string | null;
                            ahead: number;
                            radius: number;
                        } | components["schemas"]["behavior"];
                        avoid_collision?: {
                            kind?: "avoid_collision";
                            weight: number;
                            scale: number | string | null;
                            brake: number;
                        } | components["schemas"]["behavior"];
                        avoid_obstacles?: {
                            kind?: "avoid_obstacles";
                            weight: number;
                            scale: number | string | null;
                            brake: number;
                        } | components["schemas"]["behavior"];
                        stay_inside?: {
                            kind?: "stay_inside";
                            weight: number;
                            scale: number | string | null;
                            margin: number;
                        } | components["schemas"]["behavior"];
                        drift?: {
                            kind?: "drift";
                            weight: number;
                            scale: number | string | null;
                            x: number;
                            y: number;
                        } | components["schemas"]["behavior"];
                        force?: {
                            kind?: "force";
                            weight: number;
                            scale: number | string | null;
                            formula: string;
                        } | components["schemas"]["behavior"];
                    } & {
                        [key: string]: components["schemas"]["behavior"];
                    };
                    rules?: {
                        name: string;
                        when?: string | null;
                        do: string[];
                        set?: {
                            [key: string]: number | string;
                        };
                        add?: {
                            [key: string]: number | string;
                        };
                        color?: string | null;
                    }[] | null;
                    metrics?: {
                        [key: string]: number | string;
                    };
                };
            };
            play?: {
                species: string[];
                boids: number;
                steer: boolean;
                traits: string[];
                rules: boolean;
                reward?: number | string | null;
                observe?: {
                    [key: string]: number | string;
                };
                score: number | string;
                counts?: string | null;
                round?: number | null;
            } | null;
            sliders: {
                label: string;
                path: string;
                range: number[];
                guests?: boolean;
            }[];
            charts?: string[];
            speed: number | null;
            $schema?: string;
        };
        Object: {
            [key: string]: unknown;
        };
        Numbers: {
            [key: string]: number;
        };
        VariableLists: {
            [key: string]: (number | string)[];
        };
        VariableValues: {
            [key: string]: number | string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
