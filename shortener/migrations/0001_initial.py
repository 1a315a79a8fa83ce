import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="CacheEntry",
            fields=[
                ("cache_key", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("value", models.TextField()),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("number", models.BigIntegerField(primary_key=True, serialize=False)),
                ("slug", models.TextField(blank=True)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ChangeCounter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.TextField()),
                ("folded_slug", models.TextField(editable=False)),
                ("claim", models.CharField(editable=False, max_length=32, null=True)),
                ("url", models.TextField(verbose_name="destination")),
                ("url_hash", models.CharField(editable=False, max_length=32)),
                ("site", models.CharField(editable=False, max_length=255)),
                ("reversed_host", models.CharField(editable=False, max_length=260)),
                (
                    "final_site",
                    models.CharField(db_default="", default="", editable=False, max_length=255),
                ),
                ("typed", models.TextField(blank=True, editable=False)),
                ("title", models.TextField(blank=True)),
                (
                    "preview_first",
                    models.BooleanField(
                        default=False, verbose_name="always show the preview first"
                    ),
                ),
                (
                    "max_visits",
                    models.PositiveIntegerField(blank=True, null=True, verbose_name="visit limit"),
                ),
                ("made_anonymously", models.BooleanField(default=False, editable=False)),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                ("edited_at", models.DateTimeField(editable=False, null=True)),
                ("destination_changed_at", models.DateTimeField(editable=False, null=True)),
                (
                    "may_trace",
                    models.BooleanField(
                        default=True, verbose_name="follow its redirects in the background"
                    ),
                ),
                ("trace_due_at", models.DateTimeField(editable=False, null=True)),
                ("site_changed_at", models.DateTimeField(editable=False, null=True)),
                ("deleted_at", models.DateTimeField(editable=False, null=True)),
                ("blocked_at", models.DateTimeField(editable=False, null=True)),
                ("block_reason", models.TextField(blank=True, editable=False)),
                (
                    "rule_verdict",
                    models.CharField(
                        blank=True,
                        choices=[("review", "Review"), ("block", "Block")],
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("expires_at", models.DateTimeField(blank=True, null=True, verbose_name="expires")),
                ("visits_left", models.PositiveIntegerField(editable=False, null=True)),
                (
                    "review_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("new", "New anonymous link"),
                            ("held", "Held by a moderator"),
                            ("repair", "Imported with an address that needs repair"),
                            ("password", "Had a password before it was imported"),
                        ],
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("warned_at", models.DateTimeField(editable=False, null=True)),
                ("dangers", models.TextField(blank=True, editable=False)),
                ("approved_at", models.DateTimeField(editable=False, null=True)),
                ("revised_at", models.DateTimeField(editable=False, null=True)),
                (
                    "report_weight",
                    models.PositiveIntegerField(db_default=0, default=0, editable=False),
                ),
                ("reported_at", models.DateTimeField(editable=False, null=True)),
                ("appealed_at", models.DateTimeField(editable=False, null=True)),
                (
                    "urgency",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Case(
                            models.When(deleted_at__isnull=False, then=0),
                            models.When(
                                models.Q(
                                    models.Q(
                                        ("blocked_at__isnull", False),
                                        ("rule_verdict", "block"),
                                        _connector="OR",
                                    ),
                                    ("appealed_at__isnull", False),
                                ),
                                then=3,
                            ),
                            models.When(
                                models.Q(
                                    ("blocked_at__isnull", False),
                                    ("rule_verdict", "block"),
                                    _connector="OR",
                                ),
                                then=0,
                            ),
                            models.When(
                                models.Q(
                                    models.Q(
                                        models.Q(("review_reason", ""), _negated=True),
                                        models.Q(
                                            ("rule_verdict", "review"),
                                            ("approved_at__isnull", True),
                                        ),
                                        _connector="OR",
                                    ),
                                    ("report_weight__gt", 0),
                                ),
                                then=5,
                            ),
                            models.When(
                                report_weight__gt=0,
                                then=django.db.models.expressions.CombinedExpression(
                                    models.F("report_weight"), "+", models.Value(10)
                                ),
                            ),
                            models.When(review_reason__in=["repair", "password"], then=1),
                            models.When(
                                models.Q(
                                    models.Q(("review_reason", ""), _negated=True),
                                    models.Q(
                                        ("rule_verdict", "review"), ("approved_at__isnull", True)
                                    ),
                                    _connector="OR",
                                ),
                                then=2,
                            ),
                            models.When(site_changed_at__isnull=False, then=7),
                            models.When(
                                models.Q(
                                    ("approved_at__isnull", True),
                                    models.Q(
                                        models.Q(("dangers", ""), _negated=True),
                                        ("warned_at__isnull", False),
                                        _connector="OR",
                                    ),
                                ),
                                then=6,
                            ),
                            models.When(
                                models.Q(
                                    ("approved_at__isnull", True),
                                    ("destination_changed_at__isnull", False),
                                ),
                                then=4,
                            ),
                            default=0,
                            output_field=models.IntegerField(),
                        ),
                        output_field=models.IntegerField(),
                    ),
                ),
            ],
            options={
                "permissions": [("moderate_link", "Can approve, warn and block links")],
            },
        ),
        migrations.CreateModel(
            name="ClickWriter",
            fields=[
                ("id", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("batch", models.BigIntegerField()),
                ("day", models.DateField()),
            ],
        ),
        migrations.CreateModel(
            name="Controls",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("open", "work at once"),
                            ("preview", "show the preview first"),
                            ("review", "wait for review"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("switched_at", models.DateTimeField(null=True)),
                ("switched_by_surge", models.BooleanField(default=False)),
                ("surge_limit", models.PositiveIntegerField(null=True)),
                ("mailed_until", models.DateTimeField(null=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Feed",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("source", models.CharField(max_length=2000, verbose_name="URL or file")),
                (
                    "action",
                    models.CharField(
                        choices=[("review", "Review"), ("block", "Block")],
                        default="block",
                        max_length=10,
                    ),
                ),
                (
                    "refresh_minutes",
                    models.PositiveIntegerField(
                        default=60, verbose_name="minutes between refreshes"
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "refreshed_at",
                    models.DateTimeField(
                        editable=False, null=True, verbose_name="last good refresh"
                    ),
                ),
                (
                    "entry_count",
                    models.PositiveIntegerField(default=0, editable=False, verbose_name="entries"),
                ),
                (
                    "skipped_count",
                    models.PositiveIntegerField(
                        default=0, editable=False, verbose_name="lines skipped"
                    ),
                ),
                ("problem", models.TextField(blank=True, editable=False)),
                ("may_shrink", models.BooleanField(default=False, editable=False)),
                ("digest", models.CharField(blank=True, editable=False, max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="RateCount",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                ("expires", models.BigIntegerField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("target", models.TextField(unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("everything", "every address that no other rule covers"),
                            ("domain", "domain with its subdomains"),
                            ("network", "IP network"),
                            ("prefix", "URL prefix"),
                        ],
                        max_length=10,
                        verbose_name="covers",
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[("block", "Block"), ("review", "Review"), ("allow", "Allow")],
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="created"),
                ),
                ("anchor", models.CharField(db_index=True, max_length=260)),
                ("host", models.CharField(max_length=260)),
                ("port", models.PositiveIntegerField(null=True)),
                ("resource", models.TextField()),
            ],
            options={
                "default_permissions": ["add", "delete", "view"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                ("suspended_at", models.DateTimeField(blank=True, editable=False, null=True)),
                (
                    "wants_notices",
                    models.BooleanField(default=True, verbose_name="mail notices about links"),
                ),
                ("language", models.CharField(blank=True, editable=False, max_length=10)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                (
                    "last_used_on",
                    models.DateField(editable=False, null=True, verbose_name="last used"),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="ClickTotal",
            fields=[
                (
                    "link",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="total",
                        serialize=False,
                        to="shortener.link",
                    ),
                ),
                ("clicks", models.BigIntegerField(default=0)),
                ("bot_clicks", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="ManageKey",
            fields=[
                (
                    "link",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="manage_key",
                        serialize=False,
                        to="shortener.link",
                    ),
                ),
                ("digest", models.CharField(max_length=64, null=True, unique=True)),
            ],
        ),
        migrations.AddField(
            model_name="link",
            name="creator",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="link",
            name="group",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="links",
                to="auth.group",
            ),
        ),
        migrations.AddField(
            model_name="link",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="links",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("system", models.CharField(blank=True, max_length=40)),
                ("action", models.CharField(max_length=40)),
                ("subject", models.TextField()),
                ("reason", models.TextField(blank=True)),
                (
                    "link_count",
                    models.PositiveIntegerField(default=0, verbose_name="links changed"),
                ),
                ("details", models.JSONField(default=dict)),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undone_by",
                        to="shortener.auditentry",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="shortener.link",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit trail",
                "default_permissions": ["view"],
            },
        ),
        migrations.CreateModel(
            name="DailyClicks",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "link_id",
                        "day",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("day", models.DateField(db_index=True)),
                ("clicks", models.BigIntegerField(default=0)),
                ("bot_clicks", models.BigIntegerField(default=0)),
                (
                    "link",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="days",
                        to="shortener.link",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Effect",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("blocked_at", models.DateTimeField(null=True)),
                ("block_reason", models.TextField()),
                ("review_reason", models.CharField(max_length=10)),
                ("warned_at", models.DateTimeField(null=True)),
                ("approved_at", models.DateTimeField(null=True)),
                ("site_changed_at", models.DateTimeField(null=True)),
                ("report_weight", models.PositiveIntegerField()),
                ("appealed_at", models.DateTimeField(null=True)),
                (
                    "entry",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="effects",
                        to="shortener.auditentry",
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="effects",
                        to="shortener.link",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="FeedEntry",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "key",
                        "feed_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("key", models.CharField(max_length=260)),
                ("anchor", models.CharField(max_length=32, null=True)),
                (
                    "feed",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="entries",
                        to="shortener.feed",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ImportJob",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "file_name",
                    models.CharField(editable=False, max_length=255, verbose_name="file"),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="uploaded"
                    ),
                ),
                (
                    "dry_run",
                    models.BooleanField(
                        default=False, help_text="Give the report and store nothing."
                    ),
                ),
                (
                    "update",
                    models.BooleanField(
                        default=False,
                        help_text="Bring in what changed since an earlier import, except for links edited here.",
                    ),
                ),
                ("encoding", models.CharField(default="utf-8", max_length=40)),
                (
                    "date_order",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("day-first", "Day first: 31/01/2024"),
                            ("month-first", "Month first: 01/31/2024"),
                            ("year-first", "Year first: 24-01-31"),
                        ],
                        help_text="Needed only if the file's own dates leave it open.",
                        max_length=12,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("incomplete", "Done, with problems"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        editable=False,
                        max_length=12,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(default=0, editable=False)),
                ("leased_until", models.DateTimeField(editable=False, null=True)),
                ("rows_done", models.PositiveIntegerField(default=0, editable=False)),
                ("rows_total", models.PositiveIntegerField(editable=False, null=True)),
                ("report", models.TextField(blank=True, editable=False)),
                (
                    "created_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="uploaded by",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        help_text="For the rows that name no owner.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "import",
                "default_permissions": ("add", "view", "delete"),
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "trouble",
                    models.CharField(
                        choices=[
                            ("blocked", "blocked"),
                            ("warned", "warned"),
                            ("dead", "page gone"),
                        ],
                        max_length=10,
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                (
                    "link",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="shortener.link",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReferrerClicks",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "link_id",
                        "day",
                        "site",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("day", models.DateField()),
                ("site", models.CharField(max_length=253)),
                ("clicks", models.BigIntegerField(default=0)),
                (
                    "link",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="referrers",
                        to="shortener.link",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.CharField(max_length=10)),
                ("details", models.TextField(blank=True)),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("links", models.ManyToManyField(related_name="reports", to="shortener.link")),
            ],
            options={
                "default_permissions": ["view"],
            },
        ),
        migrations.CreateModel(
            name="Stop",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField()),
                ("host", models.CharField(max_length=260)),
                ("former", models.BooleanField(default=False)),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stops",
                        to="shortener.link",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "link",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tags",
                        to="shortener.link",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="UploadChunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.BinaryField()),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="shortener.importjob",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="YourlsSignature",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=100)),
                ("fingerprint", models.CharField(max_length=64)),
                ("sealed", models.BinaryField()),
                ("shadowed", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_used_on", models.DateField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="yourls_signatures",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportedLink",
            fields=[
                (
                    "link",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="imported",
                        serialize=False,
                        to="shortener.link",
                    ),
                ),
                ("row_key", models.CharField(blank=True, max_length=32)),
                ("fingerprint", models.CharField(max_length=32)),
                ("domain", models.TextField(blank=True)),
                ("clicks", models.BigIntegerField(default=0)),
                ("bot_clicks", models.BigIntegerField(default=0)),
                ("facts", models.JSONField(default=dict)),
                ("unknown_owner", models.TextField(blank=True)),
                ("unknown_group", models.TextField(blank=True)),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("row_key__gt", "")),
                        fields=("row_key",),
                        name="imported_row_key",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Trace",
            fields=[
                (
                    "link",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="trace",
                        serialize=False,
                        to="shortener.link",
                    ),
                ),
                ("checked_at", models.DateTimeField()),
                ("hops", models.JSONField()),
                ("outcome", models.CharField(max_length=20)),
                ("reason", models.CharField(blank=True, max_length=40)),
                ("title", models.TextField(blank=True)),
                ("final_site", models.CharField(blank=True, max_length=255)),
                ("first_site", models.CharField(blank=True, max_length=255)),
                ("known_addresses", models.JSONField(default=list)),
                ("gone_since", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("gone_since__isnull", False)),
                        fields=["link"],
                        name="trace_gone",
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(fields=["folded_slug"], name="link_folded_slug"),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(fields=["url_hash"], name="link_url_hash"),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(fields=["site"], name="link_site"),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(
                fields=["reversed_host"], name="link_host", opclasses=["varchar_pattern_ops"]
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(
                condition=models.Q(("final_site", ""), _negated=True),
                fields=["final_site"],
                name="link_final_site",
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(
                condition=models.Q(("urgency__gt", 0)), fields=["urgency", "id"], name="link_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(
                condition=models.Q(("made_anonymously", True)),
                fields=["created_at"],
                name="link_anonymous",
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(
                condition=models.Q(
                    ("deleted_at__isnull", False),
                    ("blocked_at__isnull", False),
                    ("rule_verdict__in", ["review", "block"]),
                    ("expires_at__isnull", False),
                    ("visits_left", 0),
                    models.Q(("review_reason", ""), _negated=True),
                    ("warned_at__isnull", False),
                    models.Q(("dangers", ""), _negated=True),
                    _connector="OR",
                ),
                fields=["id"],
                name="link_unusual",
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(fields=["trace_due_at"], name="link_trace_due"),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(fields=["owner", "created_at", "id"], name="link_owner"),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(
                condition=models.Q(("creator__isnull", False)),
                fields=["creator"],
                name="link_creator",
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(
                condition=models.Q(("group__isnull", False)),
                fields=["group", "created_at", "id"],
                name="link_group",
            ),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(fields=("slug",), name="link_slug"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(fields=("claim",), name="link_claim"),
        ),
        migrations.AddConstraint(
            model_name="effect",
            constraint=models.UniqueConstraint(fields=("entry", "link"), name="effect_once"),
        ),
        migrations.AddIndex(
            model_name="feedentry",
            index=models.Index(
                condition=models.Q(("anchor__isnull", False)), fields=["anchor"], name="feed_anchor"
            ),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(
                fields=("link", "user", "trouble"), name="notice_once"
            ),
        ),
        migrations.AddIndex(
            model_name="stop",
            index=models.Index(
                fields=["host"], name="stop_host", opclasses=["varchar_pattern_ops"]
            ),
        ),
        migrations.AddIndex(
            model_name="tag",
            index=models.Index(fields=["name", "link"], name="tag_name"),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.UniqueConstraint(fields=("link", "name"), name="tag_once"),
        ),
        migrations.AddConstraint(
            model_name="yourlssignature",
            constraint=models.UniqueConstraint(
                fields=("user", "fingerprint"), name="yourls_signature_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="yourlssignature",
            constraint=models.UniqueConstraint(
                condition=models.Q(("shadowed", False)),
                fields=("fingerprint",),
                name="yourls_signature_holder",
            ),
        ),
    ]
