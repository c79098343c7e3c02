require("./job.mjs").runJob(require("pocketzoo"));
