{# The words that matching knows, in English and French, with a little German and Spanish. #}

{% macro small_words() -%}
    a an and at by for from in of on the to with w feat ft featuring
    au aux avec chez d de des du en et l la le les par pour sur un une der die das und im mit el y
{%- endmacro %}

{# What sites add to a title without meaning another event. #}
{% macro title_padding() -%}
    present presente presentent presented presentee propose proposent proposee live free gratuit tickets event
    annual cancelled canceled postponed annule annulee reporte reportee complet sold night evening soiree tournee
    monday tuesday wednesday thursday friday saturday sunday lundi mardi mercredi jeudi vendredi samedi dimanche
{%- endmacro %}

{# What tells an event from its neighbour of nearly the same title: a part, a level, or something on the side. #}
{% macro title_marks() -%}
    {{ range(1, 13) | join(' ') }} early late matinee beginner intermediate advanced debutant intermediaire
    avance confirme kids children teen adult enfant ado adulte junior senior jv varsity men women boys girls
    reception vernissage finissage opening closing preshow pre after afterparty vip parking dinner diner brunch
    workshop atelier masterclass talk conference rencontre visite guided rehearsal repetition audition volunteer
    initiation stage
{%- endmacro %}

{# As a heading, in "Concert : Zaz", these say what kind of event it is, and not which. #}
{% macro genres() -%}
    concert spectacle theatre cinema cine cineclub film movie projection screening humour comedy danse dance musique music
    avantpremiere jeunepublic cirque circu opera standup jazz festival
{%- endmacro %}

{% macro branch_words() -%}
    north south east west northeast northwest southeast southwest nord sud est ouest annex annexe
{%- endmacro %}

{% macro town_padding() -%}
    arrondissement cedex 1er {% for n in range(1, 21) %} {{ n }} {{ n }}e {{ n }}eme {% endfor %}
{%- endmacro %}

{% macro months() -%}
    janvier|fevrier|mar|avril|mai|juin|juillet|aout|septembre|octobre|novembre|decembre|january|february|march|april|may|
    {{- '' -}} june|july|august|september|october|november|december
{%- endmacro %}

{% macro exhibition_words() -%} exhibit exhibition expo exposition ausstellung {%- endmacro %}

{% macro venue_padding() -%} regional municipal municipale inc {%- endmacro %}

{# A venue made of these and of numbers is a room, in a building that it does not name. #}
{% macro room_words() -%}
    room salle studio main grande petite grand petit stage scene auditorium meeting floor etage foyer screen
    tba tbd various divers lieu offsite
{%- endmacro %}

{# A part of a venue's name that begins with one of these, as in "Le Pont, salle Bleue", is a room. #}
{% macro room_openers() -%}
    (?:grande? |petite? |main )?(?:salle|studio|auditorium|amphi|foyer|forum|hall|room|screen|stage)
{%- endmacro %}

{# One site says what kind of building it is, and another does not. #}
{% macro building_kinds() -%}
    theatre cinema cine salle espace centre maison quartier musee museum galerie gallery bibliotheque library eglise
    church cafe bar club hall ecole school college lycee stade gymnase parc park
{%- endmacro %}

{% macro street_words() -%}
    st street ave avenue av rd road blvd bd boulevard dr drive ln lane ct court way hwy highway n e north south east
    west rue place pl chemin route allee quai impasse cours bis ter
{%- endmacro %}

{# One spelling for each, in folded text. #}
{% macro respelled(folded) -%}
    {% set spellings = {
        'theater': 'theatre', 'center': 'centre', 'saint': 'st', 'sainte': 'ste', 'mediatheque': 'bibliotheque',
        'hotel de ville': 'mairie', 'expo': 'exposition', 'en concert': '', 'in concert': '',
        'visite commentee': 'visite guidee'
    } %}
    {{ 'replace(' * spellings | length }}{{ folded }}
    {%- for old, new in spellings.items() %}, ' {{ old }} ', ' {{ new }} '){% endfor %}
{%- endmacro %}

{# "12e" before one of these counts the years, which most sites leave out. #}
{% macro yearly_things() -%} edition|annual|festival|salon|foire|fete|biennale {%- endmacro %}

{% macro counted_things() -%}
    part|pt|partie|volet|epoque|episode|ep|vol|volume|chapter|chapitre|act|acte|session|seance|level|niveau|round|groupe?|programm?e?
{%- endmacro %}

{# From one upwards, folded: "trois" has lost its s. #}
{% macro numerals() %}
    {{ return([
        ('one|un|une|i|a', 'first|1st|premier|premiere|1er|1re|1ere'),
        ('two|deux|ii|b', 'second|2nd|seconde|deuxieme|2e|2eme|2nde'),
        ('three|troi|iii|c', 'third|3rd|troisieme|3e|3eme'),
        ('four|quatre|iv', 'fourth|4th|quatrieme|4e|4eme'),
        ('five|cinq|v', 'fifth|5th|cinquieme|5e|5eme'),
    ]) }}
{% endmacro %}

{% macro named_entities() %}
    {{ return({
        'quot': '"', 'apos': "''", 'lt': '<', 'gt': '>', 'nbsp': ' ', 'rsquo': '’', 'lsquo': '‘', 'ldquo': '“',
        'rdquo': '”', 'laquo': '«', 'raquo': '»', 'ndash': '–', 'mdash': '—', 'hellip': '…', 'euro': '€',
        'eacute': 'é', 'Eacute': 'É', 'egrave': 'è', 'ecirc': 'ê', 'euml': 'ë', 'agrave': 'à', 'Agrave': 'À',
        'acirc': 'â', 'ccedil': 'ç', 'icirc': 'î', 'iuml': 'ï', 'ocirc': 'ô', 'ugrave': 'ù', 'ucirc': 'û',
        'oelig': 'œ', 'auml': 'ä', 'ouml': 'ö', 'uuml': 'ü', 'szlig': 'ß', 'ntilde': 'ñ'
    }) }}
{% endmacro %}

{# A notice that is set off at either end of a title, as in "ANNULÉ - Hamlet". A title may merely hold the word. #}
{% macro status_in(title) -%}
    {% set notices = {
        'cancelled': 'cancell?ed|annul[eéÉ]e?|abgesagt', 'postponed': 'postponed|report[éÉ]e?', 'sold_out': 'sold.out|complet'
    } %}
    case when {{ title }} !~* 'cancel|annul|abgesagt|postpon|report|sold|complet' then null
        {% for status, words in notices.items() %}
            when {{ title }} ~* '^[[(* ]*({{ words }}) *([])*:|!/–—]|- )|([[(*:|/–—]| -) *({{ words }})[])*! ]*$' then '{{ status }}'
        {% endfor %}
    end
{%- endmacro %}
