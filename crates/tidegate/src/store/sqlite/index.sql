-- What runs are found by. Triggers derive all of it from the journals, so the format stays the same:
-- an earlier release can still use the folder, and the runs that it stores are found too.

CREATE TABLE run_index (
    tenant     TEXT NOT NULL,
    started_ms INTEGER NOT NULL,
    number     INTEGER NOT NULL UNIQUE,
    session    TEXT,
    status     TEXT NOT NULL,
    PRIMARY KEY (tenant, started_ms, number)
) WITHOUT ROWID;

CREATE TABLE requests (
    run        INTEGER NOT NULL,
    capability TEXT NOT NULL,
    decision   TEXT NOT NULL,
    target     TEXT NOT NULL,
    PRIMARY KEY (run, capability, decision, target)
) WITHOUT ROWID;

-- A stored line is a signature of 64 digits, a space and JSON.
CREATE VIEW run_facts AS
SELECT tenant,
       coalesce(json_extract(text, '$.summary.started_ms'), 0) AS started_ms,
       number,
       json_extract(text, '$.summary.session') AS session,
       coalesce(json_extract(text, '$.summary.status'), 'unfinished') AS status
FROM (SELECT tenant, number, iif(json_valid(substr(head, 66)), substr(head, 66), '{}') AS text FROM runs);

-- The record is cut before its arguments, which a script could nest deeper than SQLite parses.
CREATE VIEW request_facts AS
SELECT run,
       position,
       json_extract(text, '$.event.capability') AS capability,
       json_extract(text, '$.event.decision') AS decision,
       json_extract(text, '$.event.target') AS target
FROM (SELECT run, position, substr(record, 66, instr(record, ',"reason":') - 66) || '}}' AS text
      FROM records
      WHERE instr(substr(record, 1, 160), '"event":{"event":"requested"'))
WHERE json_valid(text);

CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN
    INSERT INTO run_index SELECT * FROM run_facts WHERE number = new.number;
END;

CREATE TRIGGER run_advanced AFTER UPDATE OF head ON runs
WHEN NOT (instr(old.head, '"status":null') AND instr(new.head, '"status":null')) BEGIN
    UPDATE run_index SET status = (SELECT status FROM run_facts WHERE number = new.number)
    WHERE number = new.number;
END;

CREATE TRIGGER run_removed AFTER DELETE ON runs BEGIN
    DELETE FROM run_index WHERE number = old.number;
    DELETE FROM requests WHERE run = old.number;
END;

CREATE TRIGGER request_added AFTER INSERT ON records
WHEN instr(substr(new.record, 1, 160), '"event":{"event":"requested"') BEGIN
    INSERT OR IGNORE INTO requests
    SELECT run, capability, decision, target FROM request_facts WHERE run = new.run AND position = new.position;
END;

INSERT INTO run_index SELECT * FROM run_facts;
INSERT OR IGNORE INTO requests SELECT run, capability, decision, target FROM request_facts;
