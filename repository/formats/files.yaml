name: pdf
extends: web_page
parser: pdf
comment: A PDF document, with its own metadata and its text.
selector: {mime_type: [application/pdf, application/x-pdf], suffix: pdf}
fields:
  page_count: {type: Integer, label: pages, layer: 5}
  producer: {type: String, comment: The program that wrote the file.}
---
name: image_file
extends: image
parser: image
comment: A picture file, with its size and EXIF.
selector:
  mime_type: image/*
  suffix: [jpg, jpeg, png, gif, webp, bmp, tif, tiff, avif]
fields:
  exif: {type: property, many: true, label: EXIF, layer: -3}
actions:
  - handle_image: {image_purl: image, caption: description, width: width, height: height}
---
name: xml
type: document
parser: direct
comment: Hands an XML document to the wrapper whose `tag` is its root element.
selector: {mime_type: [application/xml, text/xml, application/rss, text/rss], suffix: xml}
