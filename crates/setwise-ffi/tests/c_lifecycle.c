/* Stands around a provider as a C program would. .ci/providers runs it under AddressSanitizer. */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "setwise.h"

#define BYTES(text) (const uint8_t *)(text), strlen(text)
#define JSON(text) {BYTES(text), SETWISE_FORMAT_JSON}
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static const char BLOCK[] =
    "{\"attributes\": {\"key\": {\"type\": \"string\", \"optional\": true},"
    " \"zones\": {\"type\": [\"set\", \"string\"], \"optional\": true}}}";
static const char RULES[] = "{\"rule\": [{\"resource\": \"acme_*\", \"path\": \"key\", \"local\": true}]}";

/* Frees the buffer. */
static bool begins(SetwiseBuffer *buffer, const char *start) {
  bool holds = buffer->len >= strlen(start) && memcmp(buffer->data, start, strlen(start)) == 0;
  if (!holds) {
    fprintf(stderr, "want %s, got %.*s\n", start, (int)buffer->len, (const char *)buffer->data);
  }
  setwise_buffer_free(buffer);
  return holds;
}

static const char USAGE[] = "{\"kind\":\"usage\"";

static void read_a_resource(const SetwiseLifecycle *lifecycle) {
  SetwiseInput fields[SETWISE_FIELD_COUNT] = {
      [SETWISE_FIELD_PRIOR] = JSON("{\"key\": \"k\"}"),
      [SETWISE_FIELD_STATE] = JSON("{\"zones\": []}"),
  };
  SetwiseBuffer replacements[SETWISE_FIELD_COUNT], result;
#define RUN(step, count, flags) setwise_lifecycle_run(lifecycle, step, fields, count, flags, replacements, &result)

  REQUIRE(RUN(SETWISE_STEP_AFTER_READ, SETWISE_FIELD_COUNT, SETWISE_FLAG_LIST_FIRED) == SETWISE_OK);
  REQUIRE(begins(&result, "{\"warnings\":[],\"fired\":[0]}"));
  REQUIRE(begins(&replacements[SETWISE_FIELD_STATE], "\x82\xa3key\xa1k\xa5zones\x90"));
  REQUIRE(replacements[SETWISE_FIELD_PRIOR].len == 0);

  REQUIRE(RUN(SETWISE_STEP_AFTER_READ, SETWISE_FIELD_COUNT, SETWISE_FLAG_FAILED) == SETWISE_OK);
  REQUIRE(begins(&result, "{\"warnings\":[]}") && replacements[SETWISE_FIELD_STATE].len == 0);
  REQUIRE(RUN(SETWISE_STEP_MARK, SETWISE_FIELD_COUNT, 0) == SETWISE_OK && begins(&result, "{\"mark\":\""));

  REQUIRE(RUN(0, SETWISE_FIELD_COUNT, 0) == SETWISE_ERROR && begins(&result, USAGE));
  REQUIRE(RUN(SETWISE_STEP_AFTER_READ, 2, 0) == SETWISE_ERROR && begins(&result, USAGE));
  REQUIRE(RUN(SETWISE_STEP_AFTER_READ, SETWISE_FIELD_COUNT, 1 << 20) == SETWISE_ERROR && begins(&result, USAGE));
  REQUIRE(setwise_lifecycle_run(NULL, SETWISE_STEP_MARK, fields, SETWISE_FIELD_COUNT, 0, replacements, &result) == SETWISE_ERROR);
  REQUIRE(begins(&result, USAGE));
  REQUIRE(setwise_lifecycle_run(lifecycle, SETWISE_STEP_MARK, fields, SETWISE_FIELD_COUNT, 0, NULL, &result) == SETWISE_ERROR);
  REQUIRE(begins(&result, USAGE));
}

static void work_on_rules(void) {
  SetwiseBuffer result;
  const SetwiseInput toml = JSON("[[rule]]\nzero = 'same'\n");
  REQUIRE(setwise_rules(SETWISE_RULES_FROM_TOML, &toml, 1, &result) == SETWISE_OK && begins(&result, "{"));
  REQUIRE(setwise_rules(SETWISE_RULES_FROM_JSON, &toml, 1, &result) == SETWISE_ERROR && begins(&result, "{\"kind\":"));

  const SetwiseInput names[] = {JSON(RULES), JSON("other"), JSON("acme_disk")};
  REQUIRE(setwise_rules(SETWISE_RULES_NAMED_TYPES, names, 3, &result) == SETWISE_OK && begins(&result, "[\"acme_disk\"]"));
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK_NAMES, names, 3, &result) == SETWISE_OK && result.len == 0);
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK_NAMES, names, 2, &result) == SETWISE_ERROR);
  REQUIRE(begins(&result, "{\"kind\":\"rule\",\"path\":\"rule[0].resource\""));

  const SetwiseInput types[] = {JSON(RULES), JSON("acme_bare"), JSON("{}"), JSON("acme_disk"), JSON(BLOCK)};
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK, types, 5, &result) == SETWISE_OK && result.len == 0);
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK, types, 3, &result) == SETWISE_ERROR);
  REQUIRE(begins(&result, "{\"kind\":\"rule\",\"path\":\"rule[0].path\""));
  REQUIRE(setwise_rules(SETWISE_RULES_CHECK, types, 2, &result) == SETWISE_ERROR && begins(&result, USAGE));
}

static void hash_a_set(void) {
  SetwiseSchema *schema;
  SetwiseBuffer result;
  const SetwiseInput inputs[] = {JSON("{\"zones\": [\"d\"]}"), JSON("zones")};
  REQUIRE(setwise_compile(BYTES(BLOCK), NULL, 0, NULL, 0, &schema, &result) == SETWISE_OK);
  REQUIRE(setwise_run(schema, SETWISE_OP_HASH, inputs, 2, SETWISE_FORMAT_JSON, &result) == SETWISE_OK);
  REQUIRE(begins(&result, "{\"elements\":[{\"text\":\"d;\",\"code\":4047721848}],\"order\":[4047721848],\"collisions\":[]}"));
  setwise_schema_free(schema);
}

int main(void) {
  SetwiseLifecycle *lifecycle;
  SetwiseBuffer error;
  REQUIRE(setwise_lifecycle_compile(BYTES(BLOCK), BYTES(RULES), BYTES("acme_disk"), &lifecycle, &error) == SETWISE_OK);
  read_a_resource(lifecycle);
  setwise_lifecycle_free(lifecycle);
  REQUIRE(setwise_lifecycle_compile(BYTES("{"), BYTES(RULES), BYTES("acme_disk"), &lifecycle, &error) == SETWISE_ERROR);
  REQUIRE(lifecycle == NULL && begins(&error, "{\"kind\":\"syntax\""));
  setwise_lifecycle_free(lifecycle);

  work_on_rules();
  hash_a_set();
  unsigned parts[3];
  REQUIRE(sscanf(setwise_version(), "%u.%u.%u", &parts[0], &parts[1], &parts[2]) == 3);
  puts("ok");
  return 0;
}
