-- What format 2 adds. `format_2.rs` then fills the new columns and gives the trials their new ids.

-- A trial is found by its question's id and text, and `trials.question` only says what it was last scored
-- against. `reply` names the replies that its answer was read from.
ALTER TABLE set_questions ADD COLUMN stem BLOB;
ALTER TABLE trials ADD COLUMN stem BLOB;
ALTER TABLE trials ADD COLUMN reply BLOB;
DROP INDEX trials_by_question;
CREATE INDEX trials_by_stem ON trials (stem, variant);

-- `answer` is JSON, and null for "no answer". `trial` is empty, except for a correction made in format 1,
-- which counted for one trial and still does.
CREATE TABLE corrections (
    reply BLOB NOT NULL,
    trial BLOB NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (reply, trial)
) WITHOUT ROWID;

-- The id that a variant had in format 1, where that differs.
ALTER TABLE variants ADD COLUMN former_id BLOB;
-- Runs that began and have not ended. The calls that they need outlive the deletion of another variant.
ALTER TABLE variants ADD COLUMN open_runs INTEGER NOT NULL DEFAULT 0;

-- The calls and narratives that such a run needs, of those that a deleted variant had.
CREATE TABLE held (
    variant BLOB NOT NULL,
    digest BLOB NOT NULL,
    PRIMARY KEY (variant, digest)
) WITHOUT ROWID;

-- When the set's file was last read. NULL until it is read again.
ALTER TABLE sets ADD COLUMN opened INTEGER;

-- What the judge's call cost. NULL where the price is unknown.
ALTER TABLE judgements ADD COLUMN cost REAL;
UPDATE judgements SET cost = (SELECT completion ->> 'cost' FROM calls WHERE key = call AND json_valid(completion));
-- What `counts` counts, in its order. NULL for the paper's techniques.
ALTER TABLE judgements ADD COLUMN techniques TEXT;
-- What the server adapted in the judge's call.
ALTER TABLE judgements ADD COLUMN adaptations TEXT;
UPDATE judgements SET adaptations = (SELECT completion ->> 'adaptations' FROM calls WHERE key = call AND json_valid(completion));

-- The rest is reserved, so that later features need no new format. `origin` is not in use.

-- A user's own name for a variant, whether it is hidden, and where it came from if it was not run here.
ALTER TABLE variants ADD COLUMN alias TEXT;
ALTER TABLE variants ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;
ALTER TABLE variants ADD COLUMN origin TEXT;
-- What another tool made of a trial that was imported.
ALTER TABLE trials ADD COLUMN imported TEXT;

-- A user's spans on a narrative, apart from any judge's.
CREATE TABLE labels (
    narrative BLOB NOT NULL,
    author TEXT NOT NULL,
    updated INTEGER NOT NULL,
    labels TEXT NOT NULL,
    PRIMARY KEY (narrative, author)
);

-- What a probe of some `kind` found about a trial, a variant or a set. `author` is a model and its wording,
-- or the user.
CREATE TABLE findings (
    kind TEXT NOT NULL,
    subject BLOB NOT NULL,
    author TEXT NOT NULL,
    updated INTEGER NOT NULL,
    finding TEXT NOT NULL,
    PRIMARY KEY (kind, subject, author)
);
