<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{{ width }}pt" height="{{ height }}pt" viewBox="0 0 {{ width }} {{ height }}" role="img" font-family="Helvetica, Arial, 'Liberation Sans', sans-serif">
<title>Results on {{ set }}</title>
<desc>Made by {{ generator }}. The metadata are the variants, as JSON.</desc>
<metadata>{{ variants }}</metadata>
<defs>
{% for name, angle in [("rising", 45), ("falling", -45), ("level", 90), ("crossed", 45)] %}
<pattern id="{{ name }}" width="3" height="3" patternUnits="userSpaceOnUse" patternTransform="rotate({{ angle }})"><rect width="3" height="3" fill="#fff"/><rect width="0.8" height="3" fill="#777"/>{% if name == "crossed" %}<rect width="3" height="0.8" fill="#777"/>{% endif %}</pattern>
{% endfor %}
</defs>
<rect width="100%" height="100%" fill="#fff"/>
{% for shape in shapes %}
  {% if shape.element == "text" %}
<text x="{{ shape.x }}" y="{{ shape.y }}" font-size="{{ shape.size }}" text-anchor="{{ shape.anchor }}" fill="{{ shape.colour }}"{% if shape.bold %} font-weight="bold"{% endif %}>{{ shape.text }}</text>
  {% elif shape.element == "line" %}
<line x1="{{ shape.x1 }}" y1="{{ shape.y1 }}" x2="{{ shape.x2 }}" y2="{{ shape.y2 }}" stroke="{{ shape.colour }}" stroke-width="{{ shape.width }}"/>
  {% elif shape.element == "polygon" %}
<polygon points="{{ shape.points }}" fill="{{ shape.fill }}" stroke="{{ shape.stroke }}" stroke-width="0.5"/>
  {% else %}
<rect x="{{ shape.x }}" y="{{ shape.y }}" width="{{ shape.width }}" height="{{ shape.height }}" rx="{{ shape.radius }}" fill="{{ shape.fill }}" stroke="{{ shape.stroke }}" stroke-width="0.5"/>
  {% endif %}
{% endfor %}
</svg>
