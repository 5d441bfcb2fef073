package grammar

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCredentialsInRequestsAreFound(t *testing.T) {
	for step, want := range map[string][]string{
		`POST /login with JSON {"user": "ann", "password": "a\"b", "pin": {"newPassword": 1234}}`: {`a\"b`, "1234"},
		`POST /login with JSON {"password": ${PW}, "password_hint": "cat"}`:                       {"${PW}"},
		`POST /login?api_key=k-1&page=2 with form 'user=ann&password=a b'`:                        {"k-1", "a b"},
		`GET /me with header 'Authorization: Bearer abc.def' and header X-Api-Key 'k-2'`:          {"abc.def", "k-2"},
		`GET /me with bearer token abc.def`:                                                       {"abc.def"},
		`POST /login with JSON {“password”: “a b”} and header 'Authorization: Basic eDp5'`:        {"a b", "eDp5"},
		`GET /me with basic auth 'ann:a:b c'`:                                                     {"a:b c"},
		`GET /me with basic auth 'ann:hunter2' somehow`:                                           {"ann:hunter2"},
		`GET http://ann:hunter2@localhost/`:                                                       {"hunter2"},
		`GET /me with header 'Accept: text/csv'`:                                                  nil,
	} {
		var got []string
		for _, at := range Read([]string{step})[0].Passwords {
			got = append(got, step[at[0]:at[1]])
		}
		assert.Equal(t, want, got, step)
	}
}

func TestStepsAboutAPageAreNotTakenForHTTP(t *testing.T) {
	for _, step := range []string{
		"Delete ${NAME}", "Post 'Hello'", "Delete '/tmp/a.txt'", "Get the total", "The status is 200", "The response contains 'Hello'",
		"The response field is empty", "The response status is 'Approved'", "Save the draft", "The header contains 'Shop'",
		"The field 'Name' is empty", "Remember the total as TOTAL", "The POST request to /api/orders returns 201", "Delete request 'Leave'",
	} {
		_, taken := readRequest(step)
		assert.False(t, taken, step)
	}
}

func TestRequestStepsThatCannotWorkAreRefused(t *testing.T) {
	for step, want := range map[string]string{
		`The response matches the schema {"$ref": "other.json"}`:          "it has a $ref",
		`The response matches the schema {"id": 1, "name": "Tea"}`:        "every answer would fit it",
		`The response matches the schema {"type": "text"}`:                `what it has at "type"`,
		`The response matches the schema {"const": "${ID}"}`:              "cannot hold a variable",
		`GET /me with basic auth 'ann'`:                                   "needs a user and a password",
		`GET /me with basic auth 'ann:${PASSWORD}' and bearer token ${T}`: "Authorization twice",
	} {
		assert.Contains(t, Read([]string{step})[0].Problem, want, step)
	}
}

func TestAConditionOnlyChecks(t *testing.T) {
	assert.NotNil(t, Glossary(nil).ReadCondition("the response status is 404").Instructions[0].GetResponse())
	assert.NotNil(t, Glossary(nil).ReadCondition("'Saved' is shown").Instructions[0].GetCheck())
	for _, text := range []string{"DELETE /api/orders", "remember the response field 'id' as ID", "click Save"} {
		assert.Empty(t, Glossary(nil).ReadCondition(text).Instructions, text)
	}
}
