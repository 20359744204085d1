-- What a signed handoff's preview showed beyond its manifest, as JSON, so that `push` can show it again.
CREATE TABLE remarks (id TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TRIGGER remarks_end AFTER DELETE ON sent BEGIN DELETE FROM remarks WHERE id = old.id; END;

-- Findings of the secret scan that the user has waived. A mark is keyed, so it confirms no guess at the secret.
CREATE TABLE waivers (
    scope BLOB NOT NULL,       -- where it holds: a repository's random name, or outside any, a folder
    mark TEXT NOT NULL,
    rule TEXT NOT NULL,
    place BLOB NOT NULL,
    time INTEGER NOT NULL,
    repository BLOB NOT NULL,  -- the folder in which it was given
    PRIMARY KEY (scope, mark)
);
