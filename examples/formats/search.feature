@smoke
Feature: Search

  Background:
    Given I am on the home page

  Scenario Outline: Search for <words>
    When I type "<words>" in the Search field
    Then I should see "<found>"
    And I should not see "<other>"

    Examples:
      | words | found        | other         |
      | dark  | Midnight Oil | Morning Ember |
