// Written by users, on a workload or its pod template.
export const RESTART_ON_CHANGE = "chandler.dev/restart-on-change";
export const RESTART_IGNORE = "chandler.dev/restart-ignore";

// Written by Chandler.
/** On the workload: what its pods were started with. In the template, it would roll them to opt in. */
export const BASELINE = "chandler.dev/restart-baseline";
/** On the pod template. Giving it a new value is the roll. */
export const RESTARTED_FOR = "chandler.dev/restarted-for";
