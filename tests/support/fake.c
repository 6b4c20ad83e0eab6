#include "support/fake.h"

const struct fixture *test_fixture(const char *fixture_yaml)
{
	struct error err;
	const char *text = strstr(fixture_yaml, "pmulab:") ? fixture_yaml
							   : pool_printf(test_pool(), "pmulab: 1\n%s", fixture_yaml);
	const struct fixture *fixture = fixture_parse(test_pool(), "test.yaml", text, strlen(text), &err);
	assert_ok(fixture, &err);
	return fixture;
}

struct backend *test_fake(const char *fixture_yaml)
{
	return fake_backend_new(test_pool(), test_fixture(fixture_yaml)->model);
}
