name: benchmark_shelf
selector: {url_regex: 'http://127[^/]+/shelf/.*'}
render: browser
fields:
  titles: {each: li.book, required: true}
