# An action is [kind, target, selector, value], and the target is what a person would call the control.
# A click has no value: in its place are any more words that qamesh run needs to tell the control from others.
- name: shop-login
  start: /
  password: QaPass456!
  actions:
    - [click, Log in, 'nav >> text=Log in']
    - [type, Email, '#email', qa-user@yourcompany.com]
    - [type, Password, '#password', '${PASSWORD}']
    - [tick, Remember me, '#remember']
    - [click, Sign In, '#login-submit']
    - [click, Log out, '#logout']
- name: shop-cart
  start: /
  actions:
    - [type, Search, '#search', dark]
    - [click, Add to cart, '#add-midnight-oil', next to 'Midnight Oil']
    - [click, Cart, 'nav a[href="/cart"]']
    - [click, Remove, 'text=Remove']
    - [click, Keep browsing, 'text=Keep browsing']
- name: shop-upgrade
  start: /login
  password: QaPass456!
  actions:
    - [type, Email, '#email', qa-user@yourcompany.com]
    - [type, Password, '#password', '${PASSWORD}']
    - [click, Sign In, '#login-submit']
    - [click, Billing, 'nav >> text=Billing']
    - [click, Upgrade, '#upgrade']
    - [click, Choose Pro, '#choose-pro']
    - [type, Name on card, '#card-name', Grace Hopper]
    - [type, Expiry, '#expiry', 11/39]
    - [click, Pay, '#pay']
- name: shop-settings
  start: /signup
  password: Roast&Brew42
  actions:
    - [type, Email, '#email', ada@example.com]
    - [type, Password, '#password', '${PASSWORD}']
    - [click, Create Account, '#signup-submit']
    - [click, Settings, 'nav >> text=Settings']
    - [type, Display name, '#display-name', Ada Lovelace]
    - [select, Grind, '#grind', Espresso]
    - [tick, Weekly newsletter, '#newsletter']
    - [click, Save changes, '#save']
- name: gitea-login
  start: /
  password: QaPass456!
  actions:
    - [click, Sign In, '#navbar >> text=Sign In', in the navigation]
    - [type, Username or Email Address, '#user_name', alice]
    - [type, Password, '#password', '${PASSWORD}']
    - [click, Sign In, 'form button.primary', button]
    - [click, Explore, '#navbar >> text=Explore']
    - [click, Users, 'overflow-menu >> text=Users']
- name: gitea-issues
  start: /alice/webshop
  actions:
    - [click, Issues, 'overflow-menu a[href$="/issues"]']
    - [type, Search, 'input[name=q]', discount]
    - [press, Enter]
    - [click, Cart total ignores discount codes, 'text=Cart total ignores discount codes']
    - [click, Code, 'overflow-menu >> text=Code']
- name: gitea-new-issue
  start: /user/login?redirect_to=/alice/sandbox/issues
  password: QaPass456!
  actions:
    - [type, Username or Email Address, '#user_name', bob]
    - [type, Password, '#password', '${PASSWORD}']
    - [click, Sign In, 'form button.primary', button]
    - [click, New Issue, 'a.issue-list-new']
    - [type, Title, '#issue_title', Broken link in the footer]
    - [type, Leave a comment, 'textarea[name=content]', It leads to a missing page]
    - [click, Create Issue, 'text=Create Issue']
- name: dokuwiki-login
  start: /
  password: QaPass456!
  actions:
    - [click, Log In, '#dokuwiki__usertools >> text=Log In']
    - [type, Username, 'input[name=u]', alice]
    - [type, Password, 'input[name=p]', '${PASSWORD}']
    - [tick, Remember me, '#remember__me']
    - [click, Log In, '#dw__login button', button]
    - [click, Salary bands, 'text=Salary bands']
    - [click, Log Out, '#dokuwiki__usertools >> text=Log Out']
- name: dokuwiki-search
  start: /
  actions:
    - [click, Travel policy, '.page >> text=Travel policy']
    - [type, Search, '#qsearch__in', reimbursement]
    - [press, Enter]
    - [click, Sitemap, '#dokuwiki__sitetools li >> text=Sitemap']
    - [click, Recent Changes, '#dokuwiki__sitetools li >> text=Recent Changes']
- name: dokuwiki-register
  start: /
  password: TestPassword123!
  actions:
    - [click, Register, '#dokuwiki__usertools >> text=Register']
    - [type, Username, 'input[name=login]', quinn]
    - [type, Password, 'input[name=pass]', '${PASSWORD}']
    - [type, Real name, 'input[name=fullname]', Quinn Adams]
    - [type, E-Mail, 'input[name=email]', quinn@example.com]
    - [click, Register, '#dw__register button', button]
- name: todomvc-filter
  start: /
  actions:
    - [type, 'What needs to be done?', '#new-todo', Pay rent]
    - [press, Enter]
    - [type, 'What needs to be done?', '#new-todo', Call the plumber]
    - [press, Enter]
    - [tick, Pay rent, 'li:has-text("Pay rent") .toggle']
    - [click, Active, 'a:text-is("Active")']
    - [click, Completed, 'a:text-is("Completed")']
- name: todomvc-clear
  start: /
  actions:
    - [type, 'What needs to be done?', '#new-todo', Water 3 plants]
    - [press, Enter]
    - [type, 'What needs to be done?', '#new-todo', Book flight]
    - [press, Enter]
    - [tick, Book flight, 'li:has-text("Book flight") .toggle']
    - [click, Clear completed, '#clear-completed']
- name: tiddlywiki-browse
  start: /
  actions:
    - [click, Tomato Soup, '.tc-tiddler-body a:text-is("Tomato Soup")']
    - [click, Recent, '.tc-sidebar-scrollable button:has-text("Recent")']
    - [click, Pancakes, '.tc-sidebar-scrollable a:has-text("Pancakes")']
    - [click, Tools, '.tc-sidebar-scrollable button:has-text("Tools")']
