"""What `panel serve app` runs for each visitor."""

from bokeh.io import curdoc

from descentlab.app.page.door import admit

admit(curdoc())
