<meta_metadata_repository name="tests">
  <meta_metadata name="note" extends="document" parser="xpath">
    <selector url_regex="https?://[^/]+/notes/.*" />
    <scalar name="title" xpath="//title" required="true" />
    <scalar name="author" scalar_type="String" css=".author" />
    <collection name="links" child_scalar_type="ParsedURL" css="a:not([rel])::attr(href)" />
    <scalar name="urgent" scalar_type="ParsedURL" css="a[rel=now]::attr(href)" />
    <scalar name="next" scalar_type="ParsedURL" css="a[rel=next]::attr(href)" />
    <scalar name="blocked" scalar_type="String" css=".blocked" />
    <semantic_actions>
      <get_field name="title" />
      <handle_note><arg name="title" value="title" /></handle_note>
      <get_field name="links" />
      <for_each collection="links" as="link">
        <parse_document><arg name="location" value="link" /></parse_document>
      </for_each>
      <get_field name="urgent" />
      <parse_document now="true"><arg name="location" value="urgent" /></parse_document>
      <get_field name="next" />
      <parse_document next_page="true"><arg name="location" value="next" /></parse_document>
      <get_field name="blocked" />
      <back_off_from_site domain="127.0.0.1"><not_null value="blocked" /></back_off_from_site>
    </semantic_actions>
  </meta_metadata>
</meta_metadata_repository>
