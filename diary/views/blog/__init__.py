"""What readers get. Every word, date and count here comes from an approved revision."""

from diary.views.blog.entry import public_entry
