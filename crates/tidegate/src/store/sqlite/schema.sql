CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    tenant TEXT NOT NULL,
    id     TEXT NOT NULL,
    length INTEGER NOT NULL,
    head   TEXT NOT NULL,
    UNIQUE (tenant, id)
) STRICT;

CREATE TABLE records (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    record   TEXT NOT NULL,
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE entries (
    tenant     TEXT NOT NULL,
    table_name TEXT NOT NULL,
    key        TEXT NOT NULL,
    value      TEXT NOT NULL,
    PRIMARY KEY (tenant, table_name, key)
) STRICT;

-- Running totals, so that checking a quota doesn't read a whole table.
CREATE TABLE sizes (
    tenant     TEXT NOT NULL,
    table_name TEXT NOT NULL,
    bytes      INTEGER NOT NULL,
    PRIMARY KEY (tenant, table_name)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO sizes VALUES (new.tenant, new.table_name, octet_length(new.key) + octet_length(new.value))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
    UPDATE sizes SET bytes = bytes - octet_length(old.key) - octet_length(old.value)
    WHERE tenant = old.tenant AND table_name = old.table_name;
END;
