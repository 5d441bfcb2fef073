name: Watch a run, and cancel it
steps:
  - Navigate to /w/default/runs/${RUN}
  - Log in as root@example.com with password ${PASSWORD}
  - The element with CSS '#connection' is '${NOTICE}'
  - The element with CSS '#panel h2' is 'Navigate to /'
  - Run the JavaScript "window.stayed = true"
  - GET ${RELEASE}
  - The element with CSS '#panel h2' is 'Click css=#go'
  - Wait until the JavaScript "document.querySelector('#panel img').naturalWidth > 0" is true
  - Click 'Cancel run'
  - The Rerun button is visible
  - The JavaScript "window.stayed" is true
