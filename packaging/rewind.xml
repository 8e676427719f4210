<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-rewind-recording">
    <comment>Rewind recording</comment>
    <glob pattern="*.rwd"/>
    <magic><match type="string" offset="8" value="RWND"/></magic>
  </mime-type>
</mime-info>
