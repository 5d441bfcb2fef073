package grammar

import corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"

// The words for amounts, directions and comparisons.

var numbers = meanings(map[uint32]string{
	0: "zero", 1: "one|a single", 2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight", 9: "nine", 10: "ten", 11: "eleven",
	12: "twelve", 13: "thirteen", 14: "fourteen", 15: "fifteen", 16: "sixteen", 17: "seventeen", 18: "eighteen", 19: "nineteen", 20: "twenty",
})

// bounds stand before a count.
var bounds = meanings(map[corev1.Operator]string{
	corev1.Operator_OPERATOR_SAME_NUMBER: "exactly|only|just|all|a total of|precisely|the",
	corev1.Operator_OPERATOR_AT_LEAST:    "at least|no fewer than|no less than|a minimum of",
	corev1.Operator_OPERATOR_AT_MOST:     "at most|no more than|up to|a maximum of",
	corev1.Operator_OPERATOR_MORE:        "more than|over",
	corev1.Operator_OPERATOR_LESS:        "fewer than|less than",
})

// comparisons stand between "is" and a number.
var comparisons = meanings(map[corev1.Operator]string{
	corev1.Operator_OPERATOR_MORE:     "more than|greater than|higher than|larger than|bigger than|above|over|exceeding|>",
	corev1.Operator_OPERATOR_LESS:     "less than|fewer than|lower than|smaller than|below|under|<",
	corev1.Operator_OPERATOR_AT_LEAST: "at least|no less than|greater than or equal to|>=",
	corev1.Operator_OPERATOR_AT_MOST:  "at most|no more than|less than or equal to|<=",
})

var operators = meanings(map[corev1.Operator]string{
	corev1.Operator_OPERATOR_EQUALS:      "equal|equals|say exactly|says exactly|read exactly|reads exactly|=|==",
	corev1.Operator_OPERATOR_CONTAINS:    "contain|contains|include|includes|mention|mentions",
	corev1.Operator_OPERATOR_STARTS_WITH: "start with|starts with|begin with|begins with",
	corev1.Operator_OPERATOR_ENDS_WITH:   "end with|ends with|end in|ends in",
	corev1.Operator_OPERATOR_SAYS:        "say|says|read|reads|hold|holds|ask|asks|state|states|announces|reports|keeps|retains|complain with|complains with",
})

var directions = meanings(map[corev1.Direction]string{
	corev1.Direction_DIRECTION_UP: "up", corev1.Direction_DIRECTION_DOWN: "down",
	corev1.Direction_DIRECTION_LEFT: "left", corev1.Direction_DIRECTION_RIGHT: "right",
})

var edges = meanings(map[corev1.Direction]string{
	corev1.Direction_DIRECTION_UP: "top|start|beginning|very top", corev1.Direction_DIRECTION_DOWN: "bottom|end|very bottom",
})

var sortings = meanings(map[corev1.Direction]string{
	corev1.Direction_DIRECTION_UP: `ascending|in ascending order|alphabetically|in alphabetical order|a to z|from a to z|a-z|low to high|from low to high|
		lowest first|oldest first|smallest first|from lowest to highest`,
	corev1.Direction_DIRECTION_DOWN: `descending|in descending order|in reverse alphabetical order|z to a|from z to a|z-a|high to low|from high to low|
		highest first|newest first|largest first|from highest to lowest`,
})

// units gives each in seconds.
var units = meanings(map[float64]string{
	0.001: "ms|millisecond|milliseconds", 1: "s|sec|secs|second|seconds", 60: "min|mins|minute|minutes",
})
