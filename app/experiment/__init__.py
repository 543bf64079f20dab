"""From a query to a result. Nothing here imports Panel or Bokeh."""
