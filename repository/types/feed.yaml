name: feed
extends: document
comment: A list of a site's pages, such as an RSS feed, a sitemap or a front page.
fields:
  link: {type: URL, comment: The site that it belongs to., label: site}
  authors: {type: author, many: true}
  language: {type: String, is_facet: true}
  modified: {type: Date}
  image: {type: URL}
  entry_count: {type: Integer, comment: On all pages together., label: entries in all}
  entries: {type: feed_entry, many: true, layer: 5}
  next_page: {type: URL, hide: true}
actions:
  - for_each: entries
    as: entry
    do:
      - parse_document: {location: entry.location, anchor_text: entry.title}
      - handle_image: {image_purl: entry.image, caption: entry.title, href: entry.location}
  - {parse_document: next_page, next_page: true}
---
name: feed_entry
extends: document
comment: One item of a feed. `location` is the page that it announces.
fields:
  id: {type: String, comment: The feed's own lasting name for it., hide: true}
  authors: {type: author, many: true, is_facet: true}
  published: {type: Date, layer: 7}
  modified: {type: Date}
  keywords: {type: String, many: true, is_facet: true}
  image: {type: URL}
  text: {type: String, comment: The full content if the feed carries it., layer: -1}
  score: {type: Integer, comment: Its votes or likes.}
  comment_count: {type: Integer, label: comments, navigates_to: comments_page}
  comments_page: {type: URL, hide: true}
  enclosure: {type: URL, comment: An attached file such as a podcast's audio.}
