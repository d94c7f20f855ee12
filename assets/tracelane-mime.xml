<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-otf2">
    <comment>OTF2 trace</comment>
    <icon name="tracelane"/>
    <glob pattern="*.otf2"/>
    <magic>
      <match type="string" offset="2" value="OTF2\0"/>
    </magic>
  </mime-type>
</mime-info>
