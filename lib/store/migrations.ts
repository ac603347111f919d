/** The default model of release 0.1.0, which did not store it. */
export const FORMER_HOSTED_MODEL = "gpt-4o-mini";

/** The SQL that takes a journal from format 1 to 2, from 2 to 3, and so on. */
export const MIGRATIONS: string[] = [
  // Format 2 stores the default model, the deciding metric and a call's place in its series, and
  // marks a score that does not apply. A quote within an answer is escaped, so only keys can match.
  `UPDATE documents SET json = json_insert(json,
      '$.settings.hostedModel', '${FORMER_HOSTED_MODEL}',
      '$.decides', coalesce(
        json ->> '$.settings.metric',
        (SELECT 'faithfulness' FROM json_each(documents.json, '$.columns') WHERE value = 'context'),
        (SELECT 'correctness' FROM json_each(documents.json, '$.columns') WHERE value = 'ground_truth'),
        (SELECT key FROM json_each(documents.json, '$.settings.scorers') LIMIT 1)))
    WHERE kind = 'experiment' AND json_valid(json);
  UPDATE documents SET json = replace(replace(json,
      '"faithfulness_reason":"not applicable: ', '"faithfulness_applies":0,"faithfulness_reason":"'),
      '"correctness_reason":"not applicable: ', '"correctness_applies":0,"correctness_reason":"')
    WHERE kind = 'rows';
  ALTER TABLE calls ADD COLUMN request TEXT;
  ALTER TABLE calls ADD COLUMN at TEXT;
  ALTER TABLE calls ADD COLUMN try TEXT;
  ALTER TABLE calls ADD COLUMN reused INTEGER NOT NULL DEFAULT 0`,
  // Format 3 names the try that a call is charged to, and its rows may point at their calls for the
  // text of their answers. Older rows hold that text themselves, and are read as they are.
  // Two defaults changed with it: the match `auto` asked no judge, and a key gave apps the llm judge.
  `ALTER TABLE calls RENAME COLUMN try TO versions;
  ALTER TABLE calls ADD COLUMN try TEXT;
  UPDATE documents SET json = json_set(json, '$.settings.match', 'offline')
    WHERE kind = 'experiment' AND json_valid(json) AND json ->> '$.settings.match' = 'auto';
  UPDATE documents SET json = json_insert(json, '$.settings.judge', 'llm')
    WHERE kind = 'experiment' AND json_valid(json)
      AND (json ->> '$.settings.hadOpenAiKey'
        OR coalesce(json ->> '$.settings.baseUrl', json ->> '$.settings.apiKeyEnv') IS NOT NULL)
      AND json ->> '$.settings.versions' IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM json_each(documents.json, '$.settings.versions')
        WHERE coalesce(value ->> '$.function', value ->> '$.url') IS NULL)`,
];
