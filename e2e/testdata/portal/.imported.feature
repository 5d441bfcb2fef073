Feature: Orders
  Scenario: Imported
    Given I am on /
    Then I should see "Orders"
